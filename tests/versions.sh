#!/usr/bin/env bash
# Converts, loads, reports on and feeds the sample logs in other set-ups, where any warning is an
# error, and compares the results with those of .venv.
# The arguments choose the set-ups; by default all three run.
#   oldest    every dependency at the lowest version that pyproject.toml allows
#   colab     the versions that Google Colab comes with
#   fallback  without the linker, as on a numba that it has not been tested with
set -euo pipefail
cd "$(dirname "$0")/.."
usual=${VENV:-.venv}/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$usual" -m tests.digest --uses >"$scratch/expected"
for setup in ${*:-oldest colab fallback}; do
    python=$scratch/$setup/bin/python linker=1
    case $setup in
    oldest) pins=$(sed -n '/^dependencies/,/^]/s/^ *"\([a-z.-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml)" duckdb==1.2.0" ;;
    colab) pins="numba==0.61.2 numpy==2.1.3 pandas==2.2.3 pyarrow==18.1.0 duckdb==1.3.2" ;;
    fallback) pins="" python=$usual linker=0 ;;
    *) echo "There is no set-up $setup." >&2 && exit 2 ;;
    esac
    if [ -n "$pins" ]; then
        "${PYTHON:-python3}" -m venv "$scratch/$setup"
        git clone --quiet . "$scratch/$setup/source"
        "$python" -m pip install --quiet $pins "$scratch/$setup/source[plot,sql]"
    fi
    if [ $linker = 1 ]; then
        "$python" -W error -m tests.digest --uses | diff "$scratch/expected" -
    else  # it compiles slowly, and no use of a dataset depends on it
        MJLOG_ETL_LINKER=0 "$python" -W error -m tests.digest | diff <(grep -v '^use:' "$scratch/expected") -
    fi
    echo "The $setup set-up gives the same tables."
done
