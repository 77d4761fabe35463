#!/usr/bin/env bash
# run.sh [PYTEST_ARGUMENT...]: builds as vendors' SDKs, old systems, musl and 32-bit Arm would, and
# checks the pixels of each build. It needs micromamba.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source tests/toolchains/sdks.sh

install_build_packages
install_packages musl-tools gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user-static \
    python3-pytest python3-opencv
make_sdks
PYTHONPATH=$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
    /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/toolchains "$@"
