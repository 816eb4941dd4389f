#!/bin/sh
# Compares pool.py on two MPICH versions, and explains the gap. See docs/compare.md.
#
# Usage: compare.sh OLD_PREFIX NEW_PREFIX [OPTION FOR lull compare...]
#
# A prefix that does not exist is made with micromamba, from the version that its name ends in:
# mpich-4.0.3 gets MPICH 4.0.3. LULL, PYTHON (which needs mpi4py) and RANKS may be set.
set -eu

fail() {
    echo "compare.sh: $1" >&2
    exit 2
}

# Prints the absolute path, with commas escaped for --vary.
prepare() {
    if [ ! -e "$1" ]; then
        version=${1##*[!0-9.]}
        [ -n "$version" ] || fail "$1 does not exist, and does not end in a version"
        command -v micromamba >/dev/null || fail "making $1 needs micromamba"
        micromamba create --yes --quiet --prefix "$(realpath -m "$1")" --channel conda-forge \
            "mpich=$version=h*" >&2
    fi
    [ -x "$1/bin/mpiexec" ] || fail "$1 has no bin/mpiexec"
    realpath "$1" | sed 's/,/\\,/g'
}

[ $# -ge 2 ] || fail "usage: compare.sh OLD_PREFIX NEW_PREFIX [OPTION...]"
POOL=$(dirname "$0")/pool.py
export POOL PYTHON="${PYTHON:-python3}" RANKS="${RANKS:-2}"
"$PYTHON" -c 'import mpi4py' 2>/dev/null || fail "$PYTHON has no mpi4py; set PYTHON"
old=$(prepare "$1")
new=$(prepare "$2")
shift 2

# shellcheck disable=SC2016 # the shell that lull starts expands these, for each variant
exec "${LULL:-lull}" compare --explain --vary "MPI=$old,$new" "$@" \
    'LD_LIBRARY_PATH="$MPI/lib" "$MPI/bin/mpiexec" -n "$RANKS" "$PYTHON" "$POOL"'
