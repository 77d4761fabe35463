#!/usr/bin/env bash
# Makes build/kernel: Debian's arm64 kernel with its modules and headers, and busybox. The file
# `release` in it names the kernel. The headers' build tools are for this machine's architecture.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source scripts/debian-root.sh

kernel=$PWD/build/kernel
[[ ! -f $kernel/release ]] || exit 0
install_packages kmod
echo "Unpacking Debian's arm64 kernel into $kernel" >&2
folder=$kernel/apt
host=$(dpkg --print-architecture)
debian_source bookworm | start_own_apt "$folder" "$host"
own_apt "$folder" download linux-image-arm64
release=$(dpkg-deb -f "$folder"/*.deb Depends | sed 's/^linux-image-\([^ ]*\).*/\1/')
own_apt "$folder" download linux-{image,headers}-"$release" \
    "linux-headers-${release%-arm64}-common" "linux-kbuild-6.1:$host" busybox-static
unpack_downloads "$folder" "$kernel"
rm -r "$folder"
/sbin/depmod -b "$kernel" "$release"
sed -i "s#/usr/src#$kernel/usr/src#" "$kernel/usr/src/linux-headers-$release/Makefile"
echo "$release" >"$kernel/release"
