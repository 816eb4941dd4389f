#!/usr/bin/env bash
# Runs an MPI job under glibc 2.28 with the Lull that is in a prefix: try_old_glibc.sh PREFIX
# It needs what `./dev glibc` installs. Copies of the programs are pointed at that glibc's loader,
# which works with no other libc.
set -euo pipefail
prefix=$(realpath "$1")
cd "$(dirname "$0")/.."
root=$(realpath build/glibc-2.28/sysroot)
mpich=$(realpath build/pypi/mpich)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work"/{bin,lib}
cp "$prefix"/bin/lull{,-audit} "$mpich"/bin/{mpiexec,hydra_pmi_proxy} "$work/bin"
cp -r "$prefix/lib/lull" "$work/lib"
cc -O2 --sysroot="$root" -B"$root/usr/lib64" -L"$root/usr/lib64" -I"$mpich/include" bench/mpi_load.c \
    "$mpich/lib/libmpi.so.12" -Wl,-rpath,"$mpich/lib",--allow-shlib-undefined -o "$work/bin/load"
for program in "$work"/bin/* "$work/lib/lull/signal-witness"; do
    build/packaging-venv/bin/patchelf --set-interpreter "$root/lib64/ld-2.28.so" "$program"
done

cd "$work"
old() {
    env -i PATH="$work/bin" LD_LIBRARY_PATH="$root/lib64" UCX_TLS=self,sm LULL_SITE_CONFIG=/dev/null "$@"
}
# Runs the command, and fails unless its output has the pattern.
expect() {
    local output
    if ! output=$(old "${@:2}" 2>&1) || [[ $output != *$1* ]]; then
        printf 'under glibc 2.28, "%s" gave no "%s":\n%s\n' "${*:2}" "$1" "$output" >&2
        exit 1
    fi
}
job=(mpiexec -n 2 load idle 300)
expect "$root/lib64/libc.so.6" LD_TRACE_LOADED_OBJECTS=1 load
expect "2 processes (MPI)" lull run --ledger ledger --out profile -- "${job[@]}"
expect "checksum=000000000000002a" LD_PRELOAD="$work/lib/lull/liblull-hook.so" LULL_LEDGER=ledger "${job[@]}"
expect "in 2 jobs" lull savings ledger
expect MPI_Bcast lull report profile
expect "" lull-audit --test=0 --format=nt
echo "works under glibc 2.28: $prefix"
