#!/usr/bin/env bash
# Makes build/sysroot: what an arm64 build links against. What a board supplies (glibc, libstdc++
# and GStreamer) is Debian 11's, so that programs start there and on anything newer. What is linked
# in (the codecs) is Debian 12's, with its security updates.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/debian-root.sh

sysroot=$PWD/build/sysroot
downloads=$PWD/build/sysroot-downloads

# Their static libraries call nothing that glibc 2.31 lacks. Debian 13's do.
add_codecs() {
    local suite
    install_packages dpkg-dev
    for suite in bookworm bookworm-security; do
        debian_source "$suite" | sed 'p; s/^deb/deb-src/'
    done | start_own_apt "$downloads"
    own_apt "$downloads" download opencl-c-headers libxxhash{0,-dev} libpng{16-16,-dev} \
        libjpeg62-turbo{,-dev} libexif{12,-dev} libdeflate{0,-dev} libjansson{4,-dev} zlib1g-dev
    own_apt "$downloads" source libexif >/dev/null 2>&1 || die "libexif's source is not to be had"
    if ! own_apt "$downloads" source tiff >/dev/null 2>&1; then
        echo "Warning: the mirror lacks the source of libtiff's newest security update." \
            "That of Debian's last point release is used." >&2
        own_apt "$downloads" source tiff/bookworm >/dev/null
    fi
    unpack_downloads "$downloads" "$sysroot"
    # The link is absolute, and would lead out of the sysroot.
    ln -sfr "$sysroot"/{lib/aarch64-linux-gnu/libz.so.1,usr/lib/aarch64-linux-gnu/libz.so}
}

# The LGPL wants libexif's source to go with a program that has it linked in.
keep_libexif_source() {
    install -D -m 644 -t "$sysroot/usr/src/libexif" "$downloads"/libexif{_*,-*/COPYING}
}

# Debian's libtiff would bring in JBIG-KIT, which is GPL, and Lerc, which needs libstdc++.
build_libtiff() {
    local folder=$downloads/build
    echo "Building libtiff for arm64" >&2
    cmake -S "$downloads"/tiff-*/ -B "$folder" -G Ninja --log-level=ERROR --no-warn-unused-cli \
        --toolchain "$PWD/toolchains/rk3576.cmake" -DCMAKE_INSTALL_PREFIX="$sysroot/usr" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG -w -ffunction-sections" \
        -DBUILD_SHARED_LIBS=OFF -D{jbig,lerc,webp,zstd,lzma,cxx,logluv,pixarlog}=OFF \
        -Dtiff-{tools,tests,contrib,docs}=OFF >/dev/null
    cmake --build "$folder" >/dev/null
    install -D -m 644 "$downloads"/tiff-*/LICENSE.md "$sysroot/usr/share/doc/libtiff-dev/copyright"
    cmake --install "$folder" >/dev/null
}

unset EDGEPIPE_CROSS_COMPILER EDGEPIPE_SYSROOT
install_packages g{cc,++}-aarch64-linux-gnu libc6-dev-arm64-cross cmake ninja-build
# GStreamer comes without its dependencies, which include Mesa and Python and which a plug-in does
# not link against.
unpack_debian "$sysroot" bullseye libc6-dev,libstdc++6,zlib1g,libcmocka-dev \
    "libstdc++-10-dev,libglib2.0-0,libglib2.0-dev,libgstreamer1.0-0,libgstreamer1.0-dev,\
libgstreamer-plugins-base1.0-0,libgstreamer-plugins-base1.0-dev"
if [[ ! -f $sysroot/usr/include/tiffio.h ]]; then
    add_codecs
    keep_libexif_source
    build_libtiff
    rm -r "$downloads"
fi
