#!/usr/bin/env bash
# Makes build/sysroot: what an arm64 build links against, from Debian 12's packages.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/debian-root.sh

sysroot=$PWD/build/sysroot

install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross cmake ninja-build
# GStreamer comes without its dependencies, which include Mesa and Python and which a plug-in does
# not link against.
unpack_debian "$sysroot" bookworm "libc6-dev,opencl-c-headers,libxxhash-dev,libpng-dev,\
libjpeg62-turbo-dev,libexif-dev,libdeflate-dev,libjansson-dev,libcmocka-dev" \
    "libstb-dev,libglib2.0-0,libglib2.0-dev,libgstreamer1.0-0,libgstreamer1.0-dev,\
libgstreamer-plugins-base1.0-0,libgstreamer-plugins-base1.0-dev"
