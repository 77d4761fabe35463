#!/usr/bin/env bash
# cross-build.sh [rk3576|rk3588|rk3568|rk3399] [CMAKE_OPTION...]
# Builds for a board, and leaves a .tar.gz, a .deb and a Python wheel in dist/. A vendor's SDK can
# be named in EDGEPIPE_CROSS_COMPILER and EDGEPIPE_SYSROOT.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/board-build.sh

board=${1:-rk3576}
[[ $board == rk* && -f toolchains/$board.cmake ]] || die "no board \"$board\"; see toolchains/"
install_packages file
build_for_board "$board" "${@:2}"

cpack --config "build/$board/CPackConfig.cmake" -B "build/$board" >/dev/null
mkdir -p dist
rm -f dist/edgepipe-*-"$board".* dist/edgepipe-*_aarch64.whl
mv "build/$board"/edgepipe-*-"$board".{tar.gz,deb} dist
_PYTHON_HOST_PLATFORM=linux-aarch64 pack_wheel "build/$board/libedgepipe.so" dist
ls dist/edgepipe-*-"$board".* dist/edgepipe-*_aarch64.whl
