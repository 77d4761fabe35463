#!/usr/bin/env bash
# Builds the board's .deb and this machine's, and fails if lintian finds an error in either.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

install_packages lintian dpkg-dev file
install_build_packages
scripts/cross-build.sh rk3576
build build/release
rm -rf build/release/deb
cpack --config build/release/CPackConfig.cmake -G DEB -B build/release/deb >/dev/null
lintian --fail-on error dist/edgepipe-*-rk3576.deb build/release/deb/*.deb

dpkg-deb -x build/release/deb/*.deb build/release/deb/contents
! grep -rl /usr/local build/release/deb/contents/usr/{bin,lib} ||
    die "these files name /usr/local, but the .deb installs in /usr"
