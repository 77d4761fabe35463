#!/usr/bin/env bash
# Packs the wheel with Ubuntu 22.04's setuptools and with the newest, which must find nothing
# deprecated. Both come from conda-forge. scripts/test.sh must have run first.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

if ! command -v micromamba >/dev/null; then
    echo "SKIPPED other versions of setuptools: micromamba is not installed"
    exit 0
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check_with PACKAGE...
check_with() {
    rm -rf "$scratch/python"
    micromamba create --quiet --yes --prefix "$scratch/python" --override-channels \
        --channel conda-forge "$@"
    WHEEL_PYTHON=$scratch/python/bin/python PYTHONPATH=$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
        /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/python -k wheel
}

check_with python=3.10 setuptools=59 pip=22.0 wheel=0.37
check_with python setuptools pip wheel
