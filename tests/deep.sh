#!/usr/bin/env bash
# The checks that are too slow or too special for scripts/test.sh, which must have run first.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

install_packages valgrind mesa-opencl-icd

echo "== AddressSanitizer and UBSan, at $SECONDS s"
# What is left out goes through code that the rest does too, and takes long to do it.
SANITIZE=address,undefined scripts/test.sh -E '^(doctor_full|opencv_agreement|pixels_pocl|.*recipes)$'

echo "== ThreadSanitizer, on the pipeline and the folder job, at $SECONDS s"
threaded=(pool live_filter sharing waits wake_ups concurrent_calls)
configure build/test-thread -DEDGEPIPE_TESTS=ON -DEDGEPIPE_SANITIZE=thread
cmake --build build/test-thread --target "${threaded[@]}" edgepipe_{command,rigged} test_driver
ctest --test-dir build/test-thread --parallel "$(nproc)" --output-on-failure --no-tests=error \
    -R "^($(IFS='|' && echo "${threaded[*]}"))_cpu|^(folders|interruptions|heat|memory|stream)"

echo "== Valgrind, at $SECONDS s"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
valgrind=(valgrind -q --error-exitcode=99 --leak-check=full "--errors-for-leak-kinds=definite,indirect"
    "--show-leak-kinds=definite,indirect")
options=(--device cpu --quiet --sysfs-root "$scratch" --state-dir "$scratch" --report /dev/null)
TEST_DEVICE=cpu "${valgrind[@]}" build/test/pool
"${valgrind[@]}" build/test/edgepipe run "${options[@]}" images "$scratch/edges"
"${valgrind[@]}" build/test/edgepipe stream "${options[@]}" --size 1x1 README.md /dev/null

echo "== libFuzzer, at $SECONDS s"
tests/fuzz/run.sh

echo "== The rest of the filters on PoCL, at $SECONDS s"
OCL_ICD_VENDORS=$PWD/build/test/vendors POCL_CACHE_DIR=$PWD/build/pocl-cache \
    build/test/pixels opencl 10-23

echo "== Rusticl on llvmpipe, at $SECONDS s"
# Without its cache, Mesa 22 compiles a kernel again at every launch.
RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd \
    MESA_SHADER_CACHE_DIR=$scratch timeout 300 build/test/pixels opencl 7
