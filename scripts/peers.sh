#!/usr/bin/env bash
# Times edgepipe beside its peers on the same photographs, and prints their ratios.
#   scripts/peers.sh                  every filter and kind of folder beside the newest OpenCV of
#                                     any python3 on the PATH, drawn in build/peers.png
#   scripts/peers.sh --only WORD      those of its rows that have the word in their titles
#   scripts/peers.sh others           the queue beside Halide, ffmpeg, OpenCV's OpenCL and NPP
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

python_with_newest_opencv() {
    local python
    for python in /usr/bin/python3 $(type -ap python3); do
        "$python" -c "import cv2, sys; print(cv2.__version__, sys.executable)" 2>/dev/null || true
    done | sort --version-sort | tail -n 1 | cut -d ' ' -f 2-
}

install_build_packages
install_packages python3-opencv python3-matplotlib
build build/release >&2
rm -rf build/peers-python
pack_wheel build/release/libedgepipe.so build/peers-python
/usr/bin/python3 -m zipfile --extract build/peers-python/*.whl build/peers-python
if [[ ! -d build/photos ]]; then
    install_packages lomiri-wallpapers-16.04
    /usr/bin/python3 scripts/peers/photos.py build/photos
fi

export PYTHONPATH=build/peers-python PYTHONDONTWRITEBYTECODE=1
if [[ ${1-} == others ]]; then
    install_opencl_packages
    install_packages python3-halide ffmpeg
    /usr/bin/python3 scripts/peers/others.py build/release build/photos "${@:2}"
else
    "$(python_with_newest_opencv)" scripts/peers/grid.py build/release build/photos "$@"
    (($#)) || /usr/bin/python3 scripts/peers/chart.py build/release/grid.json build/peers.png
fi
