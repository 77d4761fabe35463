#!/usr/bin/env bash
# Runs the pixel test and that of the grey kernel on Oclgrind, which exits 0 whatever it finds:
# only its log tells.
set -euo pipefail
log=$(mktemp) other_log=$(mktemp) output=$(mktemp)
trap 'rm -f "$log" "$other_log" "$output"' EXIT
runtime=$(find /usr/lib -name liboclgrind-rt.so -print -quit)
if [[ -z $runtime ]]; then
    echo "SKIPPED oclgrind: it is not installed, and Debian 13 has no such package"
    exit 77
fi

# edgepipe loads OpenCL by name, so Oclgrind is named instead of preloaded.
export EDGEPIPE_OPENCL_LIBRARY=$runtime OCLGRIND_DATA_RACES=1 OCLGRIND_UNIFORM_WRITES=1 \
    OCLGRIND_CHECK_API=1
OCLGRIND_LOG=$log "$1" opencl 13 small | tee "$output"
OCLGRIND_LOG=$other_log "$2"
grep -q 'Oclgrind Simulator' "$output"
! grep . "$log" "$other_log"
