#!/usr/bin/env bash
# cross-build.sh [rk3576|rk3588|rk3568|rk3399] [CMAKE_OPTION...]
# Builds for a board, and leaves a .tar.gz, a .deb and a Python wheel in dist/. A vendor's SDK can
# be named in EDGEPIPE_CROSS_COMPILER and EDGEPIPE_SYSROOT.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/board-build.sh

board=${1:-rk3576}
[[ $board == rk* && -f toolchains/$board.cmake ]] || die "no board \"$board\"; see toolchains/"
install_packages file unzip

# pack_board_wheel: the build has checked that the library and the command need only glibc, and
# which. The command takes its libraries' notices, and what the LGPL asks for, from the tarball.
pack_board_wheel() {
    local scratch=build/$board/wheel glibc
    glibc=$(sed -n 's/^EDGEPIPE_GLIBC:.*=//p' "build/$board/CMakeCache.txt")
    rm -rf "$scratch"
    _PYTHON_HOST_PLATFORM=manylinux_${glibc/./_}-aarch64 \
        pack_wheel "build/$board/libedgepipe.so" "$scratch"
    unzip -q "$scratch"/*.whl -d "$scratch/contents"
    tar -xf dist/edgepipe-*-"$board".tar.gz -C "$scratch" --strip-components=2 \
        --wildcards '*/share/edgepipe/relink' '*/share/doc/edgepipe/licences'
    cp -r "$scratch"/{edgepipe/relink,doc/edgepipe/licences} docs/licences.md \
        "$scratch"/contents/edgepipe-*.dist-info
    /usr/bin/python3 -m wheel pack --dest-dir dist "$scratch/contents" >/dev/null
}

build_for_board "$board" "${@:2}"
cpack --config "build/$board/CPackConfig.cmake" -B "build/$board" >/dev/null
mkdir -p dist
rm -f dist/edgepipe-*-"$board".* dist/edgepipe-*_aarch64.whl
mv "build/$board"/edgepipe-*-"$board".{tar.gz,deb} dist
pack_board_wheel
ls dist/edgepipe-*-"$board".* dist/edgepipe-*_aarch64.whl
