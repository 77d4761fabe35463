#!/usr/bin/env bash
# Counts the arm64 instructions that a pixel costs, under QEMU, and models their cycles.
# Fails above a row's limit. --only WORD picks rows, and --profile names functions. Needs no board.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# Debian 12's default LLVM has no model of its own for the Cortex-A76's core.
llvm=22
install_packages qemu-user-static python3 libjpeg-turbo-progs "llvm-$llvm"
scripts/sysroot.sh
build build/arm64-tests --toolchain toolchains/rk3576.cmake -DEDGEPIPE_TESTS=ON \
    -DEDGEPIPE_STATIC_CODECS=ON >&2
python3 -B scripts/arm/cost.py build/arm64-tests/edgepipe build/sysroot images/harbour.jpg \
    "llvm-mca-$llvm" "$@"
