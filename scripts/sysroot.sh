#!/usr/bin/env bash
# Makes build/sysroot: what an arm64 build links against, from Debian 12's packages.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/debian-root.sh

sysroot=$PWD/build/sysroot

install_packages g{cc,++}-aarch64-linux-gnu libc6-dev-arm64-cross cmake ninja-build
# GStreamer comes without its dependencies, which include Mesa and Python and which a plug-in does
# not link against.
unpack_debian "$sysroot" bookworm "libc6-dev,opencl-c-headers,libxxhash-dev,libpng-dev,\
libjpeg62-turbo-dev,libexif-dev,libdeflate-dev,libjansson-dev,libcmocka-dev" \
    "libglib2.0-0,libglib2.0-dev,libgstreamer1.0-0,libgstreamer1.0-dev,\
libgstreamer-plugins-base1.0-0,libgstreamer-plugins-base1.0-dev"

# Debian's libtiff would bring in JBIG-KIT, which is GPL, and Lerc, which needs libstdc++.
build_libtiff() {
    local folder=$PWD/build/libtiff
    echo "Building libtiff for arm64" >&2
    fetch_debian_source "$sysroot" tiff "$folder"
    cmake -S "$folder"/tiff-*/ -B "$folder/build" -G Ninja --log-level=ERROR --no-warn-unused-cli \
        --toolchain "$PWD/toolchains/rk3576.cmake" -DCMAKE_INSTALL_PREFIX="$sysroot/usr" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG -w -ffunction-sections" \
        -DBUILD_SHARED_LIBS=OFF -D{jbig,lerc,webp,zstd,lzma,cxx,logluv,pixarlog}=OFF \
        -Dtiff-{tools,tests,contrib,docs}=OFF >/dev/null
    cmake --build "$folder/build" >/dev/null
    install -D -m 644 "$folder"/tiff-*/LICENSE.md "$sysroot/usr/share/doc/libtiff-dev/copyright"
    cmake --install "$folder/build" >/dev/null
}

# The LGPL wants libexif's source to go with a program that has it linked in.
keep_libexif_source() {
    local folder=$PWD/build/libexif
    fetch_debian_source "$sysroot" libexif "$folder"
    install -D -m 644 -t "$sysroot/usr/src/libexif" "$folder"/libexif_* "$folder"/libexif-*/COPYING
}

unset EDGEPIPE_CROSS_COMPILER EDGEPIPE_SYSROOT
[[ -f $sysroot/usr/include/tiffio.h ]] || build_libtiff
[[ -f $sysroot/usr/src/libexif/COPYING ]] || keep_libexif_source
