#!/usr/bin/env bash
# Counts the arm64 instructions that a pixel costs, under QEMU, and models their cycles.
# Fails above a row's limit. --only WORD picks rows, and --profile names functions. Needs no board.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/board-build.sh

# Debian 12's default LLVM has no model of its own for the Cortex-A76's core.
llvm=22
install_packages qemu-user-static python3 libjpeg-turbo-progs "llvm-$llvm"
build_arm64_tests
python3 -B scripts/arm/cost.py build/rk3576/edgepipe build/sysroot images/harbour.jpg \
    "llvm-mca-$llvm" "$@"
