#!/usr/bin/env bash
# Runs the README's demo, and then a folder of photographs, in a new Debian 13 root, whose compiler
# and PoCL are newer than Debian 12's. It needs root, or user namespaces with subordinate ids.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
source scripts/debian-root.sh

install_packages mmdebstrap debian-archive-keyring uidmap git python3-pytest python3-opencv
DEBIAN_SOURCE=$(debian_source trixie) PYTHONPATH=$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
    /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/debian13 "$@"
