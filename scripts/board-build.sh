# shellcheck shell=bash
# Sourced after common.sh. A board has one build folder, so the package, the arm64 tests and the
# counts of instructions share one compilation of the library.

# build_for_board BOARD [CMAKE_OPTION...]: builds in build/BOARD.
build_for_board() {
    local board=$1 toolchain="${EDGEPIPE_CROSS_COMPILER:-} ${EDGEPIPE_SYSROOT:-}"
    install_packages cmake ninja-build
    if [[ -z ${EDGEPIPE_SYSROOT:-} ]]; then
        scripts/sysroot.sh
        toolchain+=$(<build/sysroot/.unpacked)
    elif [[ -z ${EDGEPIPE_CROSS_COMPILER:-} ]]; then
        install_packages gcc-aarch64-linux-gnu
    fi
    # CMake keeps the compiler and libraries that it first found, whatever the toolchain says later.
    [[ $(cat "build/$board/toolchain" 2>/dev/null) == "$toolchain" ]] || rm -rf "build/$board"
    cmake --preset "$board" --log-level=WARNING -DEDGEPIPE_WERROR="${CI:-OFF}" "${@:2}" >/dev/null
    echo "$toolchain" >"build/$board/toolchain"
    cmake --build --preset "$board"
}

build_arm64_tests() {
    build_for_board rk3576 -DEDGEPIPE_TESTS=ON >&2
}
