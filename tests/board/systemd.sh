#!/usr/bin/env bash
# Tries the udev rule, the service and the sudo line of docs/board.md on the virtual board, under
# Debian's own systemd. It takes minutes, so CI leaves it out. Arguments go to pytest.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source scripts/debian-root.sh

install_packages qemu-system-arm e2fsprogs python3-pytest python3-opencv
tests/board/build.sh
unpack_debian build/systemd-root bookworm \
    systemd,udev,kmod,sudo,dash,coreutils,mount,base-passwd,libpam-modules
PATH=$PATH:/usr/sbin:/sbin PYTHONPATH=$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
    /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/board/under_systemd.py "$@"
