#!/usr/bin/env bash
# Builds the board's packages, and tests them and the arm64 pixel tests under QEMU: with PoCL and
# Mesa, in Debian 11, through the manual's commands, and deployed to an sshd on loopback.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source scripts/board-build.sh
source scripts/debian-root.sh

install_packages qemu-user-static openssh-server openssh-client python3-pytest python3-opencv \
    python3-pil parallel
install_build_packages
install_opencl_packages
build build/test -DEDGEPIPE_TESTS=ON
scripts/cross-build.sh rk3576
build_arm64_tests
unpack_debian "$PWD/build/arm64-pocl" bookworm ocl-icd-libopencl1,pocl-opencl-icd,libc6-dev
unpack_debian "$PWD/build/debian-11" bullseye \
    python3-numpy,python3-packaging,gstreamer1.0-tools,libgstreamer-plugins-base1.0-0
unpack_debian "$PWD/build/mesa" trixie mesa-opencl-icd,mesa-drm-shim
unpack_debian "$PWD/build/mesa-22" bookworm mesa-opencl-icd
PYTHONPATH=$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
    /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/cross "$@"
