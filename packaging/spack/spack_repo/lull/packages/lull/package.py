from pathlib import Path

from spack.package import depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Lull(CMakePackage):
    """Lull makes unmodified GPU and MPI programs wait cheaply at full speed, and says where their
    time went."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the clone that holds this recipe

    license("MIT")

    version("main", branch="main")

    # Lull loads these at run time, and waiting in a program's MPI needs none of them.
    variant("libfabric", default=True, description="One-sided operations over libfabric")
    variant("mpi", default=False, description="One-sided operations over MPICH or Open MPI")
    variant("opencl", default=True, description="OpenCL in the tuner and the auditor")

    depends_on("c", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("jansson@2.13:")
    depends_on("hwloc@2:")
    depends_on("libxcrypt")
    depends_on("libfabric", when="+libfabric")
    depends_on("mpi", when="+mpi")
    depends_on("opencl-c-headers", when="+opencl", type="build")

    requires("platform=linux")

    def cmake_args(self):
        return [self.define("LULL_TESTS", False)]
