#!/usr/bin/env bash
# run.sh [EFFORT]: fuzzes the project's own parsers, with EFFORT times as many inputs as CI tries.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

install_build_packages
install_packages clang libclang-rt-dev libcmocka-dev
# Each commit tries other inputs, and the same ones whenever it is checked again.
commit=$(git rev-parse HEAD 2>/dev/null) || commit=0
configure build/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELEASE= -DEDGEPIPE_TESTS=ON \
    -DEDGEPIPE_FUZZ_SEED=$((16#${commit:0:7} + 1)) -DEDGEPIPE_FUZZ_EFFORT="${1:-1}" \
    -DEDGEPIPE_SANITIZE=fuzzer-no-link,address,undefined
cmake --build build/fuzz --target fuzz_{KERNELS,TUNING,CLOCKS,PNM,BMP,PNG,Y4M}
ctest --test-dir build/fuzz --parallel "$(nproc)" --output-on-failure --no-tests=error -R fuzz_
