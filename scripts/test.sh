#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest, as in -R stream.
# With SANITIZE=address,undefined or SANITIZE=thread, it makes and tests such a build instead.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_opencl_packages
install_packages libcmocka-dev python3-pytest python3-opencv python3-pil \
    libjpeg-turbo-progs libtiff-tools ffmpeg gstreamer1.0-tools gstreamer1.0-plugins-base \
    gstreamer1.0-plugins-good parallel g++ git pkg-config libopencv-core-dev strace \
    python3-fusepy fuse3 libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev \
    python3-pip python3-venv python3-setuptools python3-wheel inotify-tools bash-completion
install_if_offered oclgrind

folder=build/test${SANITIZE:+-${SANITIZE%%,*}}
build "$folder" -DEDGEPIPE_TESTS=ON -DEDGEPIPE_SANITIZE="${SANITIZE:-}"
ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
grep -h '^SKIPPED' "$folder/Testing/Temporary/LastTest.log" || true
