#!/usr/bin/env bash
# Runs edgepipe and its peers in turn on the same photographs, prints their ratios and draws
# build/peers.png. Arguments go to scripts/peers/compare.py; try --help.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_opencl_packages
install_packages python3-opencv python3-halide python3-matplotlib ffmpeg lomiri-wallpapers-16.04
build build/release >&2
[[ -d build/photos ]] || /usr/bin/python3 scripts/peers/photos.py build/photos
PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 scripts/peers/compare.py build/release build/photos \
    --chart build/peers.png "$@"
