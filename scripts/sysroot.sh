#!/usr/bin/env bash
# Makes build/sysroot: what an arm64 build links against, from Debian 12's packages.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/debian-root.sh

sysroot=$PWD/build/sysroot

install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross cmake ninja-build
unpack_debian "$sysroot" bookworm "libc6-dev,opencl-c-headers,libxxhash-dev,libpng-dev,\
libjpeg62-turbo-dev,libexif-dev,libdeflate-dev,libjansson-dev,libcmocka-dev"
