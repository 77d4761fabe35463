#!/usr/bin/env bash
# Makes build/kernel: Debian's arm64 kernel with its modules and headers, and busybox. The file
# `release` in it names the kernel. The headers' build tools are for this machine's architecture.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

kernel=$PWD/build/kernel
[[ ! -f $kernel/release ]] || exit 0
install_packages kmod
scripts/sysroot.sh
echo "Unpacking Debian's arm64 kernel into $kernel" >&2
# This apt fetches from where the sysroot's packages came, keeps its own lists, and needs no root.
folder=$kernel/apt
rm -rf "$folder"
mkdir -p "$folder/lists/partial" "$folder/cache"
grep -m 1 '^deb ' build/sysroot/etc/apt/sources.list >"$folder/sources.list"
apt=(-qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache"
    -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Status=/dev/null -o "APT::Sandbox::User=$(id -un)"
    -o APT::Architectures::=arm64 -o "APT::Architectures::=$(dpkg --print-architecture)")
apt-get "${apt[@]}" update
release=$(apt-cache "${apt[@]}" show linux-image-arm64:arm64 |
    sed -n '0,/^Depends:/s/^Depends: linux-image-\([^ ]*\).*/\1/p')
(cd "$folder" && apt-get "${apt[@]}" download linux-{image,headers}-"$release":arm64 \
    "linux-headers-${release%-arm64}-common" linux-kbuild-6.1 busybox-static:arm64)
for package in "$folder"/*.deb; do
    dpkg-deb -x "$package" "$kernel"
done
rm -r "$folder"
/sbin/depmod -b "$kernel" "$release"
sed -i "s#/usr/src#$kernel/usr/src#" "$kernel/usr/src/linux-headers-$release/Makefile"
echo "$release" >"$kernel/release"
