#!/usr/bin/env bash
# cross-build.sh [rk3576|rk3588|rk3568|rk3399] [CMAKE_OPTION...]
# Builds for a board, and leaves a .tar.gz, a .deb and a Python wheel in dist/. A vendor's SDK can
# be named in EDGEPIPE_CROSS_COMPILER and EDGEPIPE_SYSROOT.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

board=${1:-rk3576}
[[ $board == rk* && -f toolchains/$board.cmake ]] || die "no board \"$board\"; see toolchains/"
install_packages cmake ninja-build file
if [[ -z ${EDGEPIPE_SYSROOT:-} ]]; then
    scripts/sysroot.sh
elif [[ -z ${EDGEPIPE_CROSS_COMPILER:-} ]]; then
    install_packages gcc-aarch64-linux-gnu
fi

# CMake keeps the compiler and libraries that it first found, whatever the toolchain says later.
toolchain="${EDGEPIPE_CROSS_COMPILER:-} ${EDGEPIPE_SYSROOT:-}"
[[ $(cat "build/$board/toolchain" 2>/dev/null) == "$toolchain" ]] || rm -rf "build/$board"
cmake --preset "$board" --log-level=WARNING -DEDGEPIPE_WERROR="${CI:-OFF}" "${@:2}" >/dev/null
echo "$toolchain" >"build/$board/toolchain"
cmake --build --preset "$board"

cpack --config "build/$board/CPackConfig.cmake" -B "build/$board" >/dev/null
mkdir -p dist
rm -f dist/edgepipe-*-"$board".* dist/edgepipe-*_aarch64.whl
mv "build/$board"/edgepipe-*-"$board".{tar.gz,deb} dist
_PYTHON_HOST_PLATFORM=linux-aarch64 pack_wheel "build/$board/libedgepipe.so" dist
ls dist/edgepipe-*-"$board".* dist/edgepipe-*_aarch64.whl
