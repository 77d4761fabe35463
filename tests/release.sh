#!/usr/bin/env bash
# What to run before a release, besides .ci/run: checks that take long, and that few commits affect.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

echo "== Long fuzzing, at $SECONDS s"
tests/fuzz/run.sh 25

echo "== The manual's set-up under systemd, at $SECONDS s"
tests/board/systemd.sh

echo "== Other compilers and C libraries, at $SECONDS s"
tests/toolchains/run.sh

echo "== Debian's policy, at $SECONDS s"
tests/lintian.sh

for suite in bookworm trixie; do
    grep -qx "VERSION_CODENAME=$suite" /etc/os-release && continue
    echo "== The tests on Debian $suite, at $SECONDS s"
    tests/in-debian.sh "$suite"
done
echo "== All passed in $SECONDS s"
