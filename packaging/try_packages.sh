#!/usr/bin/env bash
# Installs Lull in each documented way from a clone of HEAD, removes what was built, and runs an MPI
# job with each result, and with the tarball and the wheel under glibc 2.28 too. Takes some minutes,
# and needs what `./dev package` needs.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q "$(dirname "$0")/.." "$work/clone"
cd "$work"
url=file://$work/clone
mpicc.mpich -O2 clone/bench/mpi_load.c -o load

main_job() {
    "$2" run -- mpiexec.mpich -n 4 ./load farm 2>&1 | grep '4 processes (MPI)' >/dev/null
    echo "works: $1"
}

python_module() {
    "$1/bin/lull" run --quiet --out "$1/run" -- mpiexec.mpich -n 2 ./load farm >/dev/null
    "$1/bin/python" -c 'import lull, sys; assert len(lull.read(sys.argv[1]).processes) == 2' "$1/run"
}

clone/dev package >/dev/null
mv clone/build/lull[-_]*.{tar.gz,deb,whl} .
rm -rf clone/build-package
python3 -m venv clone/build/venv
clone/bench/harm/install.sh mpich

tar xf lull-*.tar.gz
main_job tarball lull-*-Linux/bin/lull
clone/packaging/try_old_glibc.sh lull-*-Linux
dpkg -x lull_*.deb deb
main_job "Debian package" deb/usr/bin/lull

for source in "$(echo lull-*.whl)" "git+$url"; do
    python3 -m venv --clear venv
    venv/bin/pip install -q --disable-pip-version-check "$source"
    python_module venv
    main_job "pip install $source" venv/bin/lull
    [[ $source != *.whl ]] || clone/packaging/try_old_glibc.sh venv
done

mkdir user
cat >user/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(user C)
include(FetchContent)
FetchContent_Declare(lull GIT_REPOSITORY $url GIT_TAG $(git -C clone rev-parse HEAD))
FetchContent_MakeAvailable(lull)
add_executable(app \${lull_SOURCE_DIR}/examples/wait.c)
target_link_libraries(app PRIVATE lull::lull)
END
cmake -S user -B user/build -G Ninja >/dev/null
cmake --build user/build >/dev/null
user/build/app >/dev/null
main_job FetchContent user/build/_deps/lull-build/bin/lull
