# shellcheck shell=bash
# Sourced by the other scripts. It leaves the shell in the project's root.
set -euo pipefail
# shellcheck disable=SC2034 # for scripts that take paths
caller_folder=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."
project=$PWD

die() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

# run_apt ARGUMENT...: apt-get, through sudo unless run by root.
run_apt() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    # Two scripts may run at once, and apt does not wait for all of its own locks.
    flock --close "$project/scripts/common.sh" "${as_root[@]}" \
        env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

update_package_lists() {
    run_apt update || echo "Some package lists were not updated." >&2
}

# install_packages NAME...: installs those that are missing.
install_packages() {
    local package missing=()
    command -v dpkg-query >/dev/null || die "this is not Debian or Ubuntu; it needs: $*"
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || command -v sudo >/dev/null || die "have root run: apt-get install ${missing[*]}"
    echo "Installing ${missing[*]}" >&2
    update_package_lists
    run_apt install -y --no-install-recommends "${missing[@]}"
}

# install_if_offered NAME: for a package that some releases lack. Its check must then skip itself.
install_if_offered() {
    ! is_installed "$1" || return 0
    [[ -n $(apt-get indextargets) ]] || update_package_lists
    [[ -z $(apt-cache madison "$1") ]] || install_packages "$1"
}

install_build_packages() {
    install_packages gcc libc6-dev cmake ninja-build opencl-c-headers libxxhash-dev libpng-dev \
        zlib1g-dev libjpeg-dev libexif-dev libdeflate-dev libjansson-dev libtiff-dev
}

# A loader and PoCL, the OpenCL device that every machine can have. A loader that is there stays.
install_opencl_packages() {
    /sbin/ldconfig -p | grep 'libOpenCL\.so\.1 ' >/dev/null || install_packages ocl-icd-libopencl1
    install_packages pocl-opencl-icd
}

# pack_wheel LIBRARY FOLDER: makes the Python package's wheel around a library that is built,
# and the command that lies beside it.
pack_wheel() {
    install_packages python3-pip python3-setuptools python3-wheel
    EDGEPIPE_PREBUILT_LIBRARY=$(realpath "$1") /usr/bin/python3 -m pip wheel --quiet --no-index \
        --no-deps --no-build-isolation --no-cache-dir --wheel-dir "$2" .
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local folder=$1
    shift
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING --no-warn-unused-cli \
        -DEDGEPIPE_WERROR="${CI:-OFF}" "$@" >/dev/null
}

# build FOLDER [CMAKE_OPTION...]
build() {
    configure "$@"
    cmake --build "$1"
}
