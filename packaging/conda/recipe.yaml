# rattler-build build --recipe packaging/conda

package:
  name: lull
  version: "0.3.0"

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_BUILD_TYPE=RelWithDebInfo -DLULL_TESTS=OFF
    - cmake --build conda-build --parallel "$CPU_COUNT"
    - cmake --install conda-build --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - cmake >=3.21
    - ninja
    - gawk
  host:
    - jansson
    # For their headers. Lull loads these where a command needs them, and suits any MPI.
    - libhwloc
    - libxcrypt
    - mpich 4.*
    - opencl-headers
  ignore_run_exports:
    from_package: [libhwloc, libxcrypt, mpich]

tests:
  - requirements:
      run: [mpich, mpi4py]
    script:
      - lull run --ledger ledger -- mpiexec -n 2 python -m mpi4py.bench ringtest 2>&1 | grep '2 processes (MPI)'
      - lull savings ledger | grep 'in 1 job'
      - lull-audit --test=0 --format=nt

about:
  summary: Make GPU and MPI programs wait cheaply at full speed
  license: MIT
  license_file: LICENSE
