#!/usr/bin/env bash
# Compiles the kernels for Mali-G52 and G610 with Mesa 25.0 and 26.1, and counts their cycles a
# pixel. Fails on a spill, or above a limit; --only WORD picks filters. Needs no board.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
source scripts/board-build.sh
source scripts/debian-root.sh

install_packages qemu-user-static python3
# Only Debian's arm64 Mesa has the stand-in for Mali's kernel driver.
unpack_debian "$PWD/build/mesa" trixie mesa-opencl-icd,mesa-drm-shim
unpack_debian "$PWD/build/mesa-backports" trixie-backports mesa-opencl-icd,mesa-drm-shim
build_arm64_tests
python3 scripts/mali/cost.py "$PWD/build/rk3576" "$PWD/build/mesa" "$PWD/build/mesa-backports" "$@"
