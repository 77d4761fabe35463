#!/usr/bin/env bash
# Tests the board's package on a virtual board: Debian's arm64 kernel under QEMU, with the kernel's
# own devfreq, thermal, cgroup and FAT code. Arguments go to pytest, as in -k clocks.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

install_packages qemu-system-arm dosfstools exfatprogs e2fsprogs python3-pytest python3-opencv
tests/board/build.sh
PATH=$PATH:/usr/sbin:/sbin PYTHONPATH=$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
    /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/board "$@"
