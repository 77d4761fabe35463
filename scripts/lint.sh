#!/usr/bin/env bash
# Runs the formatter's check and the linters on all code, mypy on the Python package and the
# scripts, and the check that each folder includes only what docs/code.md allows.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_packages clang-format clang-tidy shellcheck flake8 mypy python3-numpy libcmocka-dev \
    libopencv-core-dev libgstreamer-plugins-base1.0-dev g++ git
scripts/sysroot.sh

files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

files '*.c' '*.h' '*.cl' '*.cpp' | xargs clang-format --dry-run --Werror
files '*.sh' '*.bash' .ci/run | xargs shellcheck
/usr/bin/python3 scripts/check_includes.py
/usr/bin/python3 -m flake8
for folder in . src/python/edgepipe scripts scripts/*/; do
    /usr/bin/python3 -m mypy --cache-dir build/mypy "$folder"/*.py
done

# Only configured: clang-tidy needs the commands, not their results.
cmake -S . -B build/lint -G Ninja -DEDGEPIPE_TESTS=ON >/dev/null
tidy=(clang-tidy --quiet --warnings-as-errors='*')
files 'src/*.c' 'tests/*.c' 'scripts/mali/*.c' ':!src/cpu/neon' ':!tests/packaging' \
    ':!tests/board/gpu' |
    xargs -n 4 -P "$(nproc)" "${tidy[@]}" -p build/lint 2> >(grep -v ' generated\.$' >&2)
"${tidy[@]}" src/cpu/neon/*.c -- --target=aarch64-linux-gnu --sysroot=build/sysroot -Isrc -Isrc/include
tests/board/kernel.sh
headers=(build/kernel/usr/src/linux-headers-*/{arch/arm64/,}include{,/generated}{,/uapi})
"${tidy[@]}" tests/board/gpu/*.c -- --target=aarch64-linux-gnu -nostdinc "${headers[@]/#/-isystem}" \
    -D__KERNEL__ -DMODULE -include linux/kconfig.h -include linux/compiler_types.h
if [[ -f /usr/local/cuda/include/nppi.h ]]; then
    "${tidy[@]}" scripts/peers/npp.c -- -isystem /usr/local/cuda/include
fi
"${tidy[@]}" docs/examples/*.c tests/packaging/*.c -- -Isrc/include
"${tidy[@]}" docs/examples/*.cpp -- -Isrc/include -isystem /usr/include/opencv4
