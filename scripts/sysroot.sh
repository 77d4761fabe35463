#!/usr/bin/env bash
# Makes build/sysroot: what an arm64 build links against, from Debian 12's packages.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/debian-root.sh

sysroot=$PWD/build/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu

install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross make cmake ninja-build
unpack_debian "$sysroot" bookworm "libc6-dev,opencl-c-headers,libxxhash-dev,libpng-dev,\
libjpeg62-turbo-dev,libexif-dev,libisal-dev,libjansson-dev,libcmocka-dev"

# Debian ships ISA-L only as a shared library, and the board's package must not need it.
if [[ ! -f $libraries/libisal.a ]]; then
    source_folder=$PWD/build/isal
    fetch_debian_source "$sysroot" isal "$source_folder"
    echo "Building ISA-L for arm64" >&2
    cd "$source_folder"/*isal-*/
    make -s -j"$(nproc)" -f Makefile.unx lib host_cpu=aarch64 arch=aarch64 AR=aarch64-linux-gnu-ar \
        CC=aarch64-linux-gnu-gcc D=NDEBUG CFLAGS_aarch64="-O2 -fPIC -w" >build.log 2>&1 ||
        die "ISA-L did not build; see $PWD/build.log"
    cp bin/isa-l.a "$libraries/libisal.a"
fi
