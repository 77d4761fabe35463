#!/usr/bin/env bash
# Installs what is missing, builds, and turns images/ into edge maps in edges/ through OpenCL.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_opencl_packages
build build/release
build/release/edgepipe run --device opencl images edges
echo "The edge maps are in $PWD/edges, and the command is $PWD/build/release/edgepipe."
