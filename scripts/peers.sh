#!/usr/bin/env bash
# Runs edgepipe and its peers in turn on the same photographs, prints their ratios and draws
# build/peers.png. Arguments go to scripts/peers/compare.py; try --help.
# `--only WORD` runs some of the rows, installs only what they need, and draws nothing.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_packages python3-opencv
chart=()
if [[ $* != *--only* ]]; then
    install_packages python3-matplotlib
    chart=(--chart build/peers.png)
fi
if [[ $* != *--only* || $* == *--only[\ =]default* ]]; then
    install_opencl_packages
    install_packages python3-halide ffmpeg
fi
build build/release >&2
rm -rf build/peers-python
pack_wheel build/release/libedgepipe.so build/peers-python
/usr/bin/python3 -m zipfile --extract build/peers-python/*.whl build/peers-python
if [[ ! -d build/photos ]]; then
    install_packages lomiri-wallpapers-16.04
    /usr/bin/python3 scripts/peers/photos.py build/photos
fi
PYTHONPATH=build/peers-python PYTHONDONTWRITEBYTECODE=1 \
    /usr/bin/python3 scripts/peers/compare.py build/release build/photos "${chart[@]}" "$@"
