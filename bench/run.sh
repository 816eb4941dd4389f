#!/usr/bin/env bash
# Runs the benchmarks behind the manual's figures: the part that is named, or every part.
# Further arguments go to the part. `./dev bench` builds first, and installs what they need.
set -euo pipefail
cd "$(dirname "$0")/.."

# The search for harm takes hours, and is run only by name.
PARTS=(wait shapes mpi shmem threads programs frameworks compare atomics sizing audit scaling savings startup explain)
LULL=build/bin/lull

has_gpu() {
    [[ -e /dev/nvidiactl ]]
}

with_gpu() {
    if has_gpu; then "$@"; else echo "skipped: this part needs an NVIDIA GPU"; fi
}

bench_mpi() {
    local mpi
    for mpi in mpich openmpi; do
        $LULL bench mpi --mpicc mpicc.$mpi --mpiexec mpiexec.$mpi "$@"
    done
}

bench_audit() {
    build/bench/bin/audit-cpu
    apps/audit/bench/runs.py "$@"
    if has_gpu; then
        apps/audit/bench/runs.py --device cuda:0 --device opencl:0 "$@"
    fi
}

bench() {
    case $1 in
    wait | atomics) $LULL bench "$@" ;;
    mpi | audit) "bench_$1" "${@:2}" ;;
    shmem) bench/shmem.py $LULL "${@:2}" ;;
    threads) build/venv/bin/python bench/threads/three_ways.py $LULL "${@:2}" ;;
    programs) build/venv/bin/python bench/applications.py $LULL "${@:2}" ;;
    harm) PYTHONPATH=bench:tests build/venv/bin/python -m harm $LULL "${@:2}" ;;
    explain) PYTHONPATH=bench:tests build/venv/bin/python -m explain $LULL "${@:2}" ;;
    shapes) with_gpu bench/gpu_shapes/twins.py $LULL "${@:2}" ;;
    frameworks) with_gpu bench/frameworks/compare.py $LULL "${@:2}" ;;
    compare) bench/compare_trials.py $LULL "${@:2}" ;;
    sizing) with_gpu bench/sizing/run.sh build/bench/bin/sizing-bench "${@:2}" ;;
    scaling) bench/scaling.py build/bin "${@:2}" ;;
    savings) PYTHONPATH=tests bench/savings.py $LULL "${@:2}" ;;
    startup) bench/startup.py $LULL "${@:2}" ;;
    *)
        echo "bench: no part is called '$1'; there are: ${PARTS[*]} harm" >&2
        exit 2
        ;;
    esac
}

if (($#)); then
    bench "$@"
else
    for part in "${PARTS[@]}"; do
        echo "== $part"
        bench "$part"
    done
fi
