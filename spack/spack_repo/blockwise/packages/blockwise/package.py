import os
from pathlib import Path

from spack.package import (
    EnvironmentModifications,
    Executable,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    join_path,
    license,
    run_after,
    variant,
    version,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Blockwise(CMakePackage, CudaPackage, ROCmPackage):
    """Block-level algorithms for simulation codes, on Kokkos: an error-bounded compressor and its
    wavelet, sparse grids, sorts, normal sampling, and the comparison of arrays."""

    # The checkout that holds this recipe, unless the user names another repository.
    git = os.environ.get("BLOCKWISE_GIT_URL", Path(__file__).resolve().parents[5].as_uri())

    license("BSD-3-Clause")
    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=True, description="Build the OpenMP back end")
    variant("kernels", default=False, description="Test the matrices with Kokkos Kernels")
    variant("hdf5", default=False, description="Build the HDF5 filter")
    variant("mpi", default=False, description="Build checkpoints and grids over MPI")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@4.4:", type="build")

    depends_on("highway@1:")
    depends_on("libpng@1.6:")
    depends_on("cli11@2:", type="build")
    depends_on("nlohmann-json@3:", type="build")

    depends_on("catch2@3:", type="test")
    depends_on("boost@1.74:", type="test")
    depends_on("mpfr", type="test")

    depends_on("kokkos@3.4: +serial")
    depends_on("kokkos +pic", when="+shared")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("hdf5@1.10: +mpi", when="+hdf5 +mpi")
    depends_on("hdf5@1.10: ~mpi", when="+hdf5 ~mpi")
    depends_on("mpi@3:", when="+mpi")

    # Both ways, so that Kokkos's default execution space is one that Blockwise is built for.
    for backend in ("openmp", "cuda", "rocm"):
        depends_on(f"kokkos +{backend}", when=f"+{backend}")
        depends_on(f"kokkos ~{backend}", when=f"~{backend}")
    depends_on("kokkos +wrapper", when="+cuda %gcc")
    depends_on("kokkos +cuda_lambda", when="+cuda ^kokkos@:4")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    conflicts("%gcc@:15", when="~cuda ~rocm", msg="Blockwise needs GCC 16")
    conflicts("%gcc@:11", msg="A build for a GPU needs GCC 12")
    conflicts("+cuda", when="+rocm", msg="Kokkos takes one GPU back end")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    conflicts("amdgpu_target=none", when="+rocm", msg="Name the GPU, as in amdgpu_target=gfx90a")

    def compiler_args(self) -> list[str]:
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        if self.spec.satisfies("+cuda"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["kokkos"].kokkos_cxx)]
        return []

    def cmake_args(self) -> list[str]:
        optional = {"+openmp": "openmp", "+cuda": "cuda", "+rocm": "hip"}
        backends = [name for wanted, name in optional.items() if self.spec.satisfies(wanted)]
        kernels = "REQUIRE" if self.spec.satisfies("+kernels") else "DISABLE"
        return [
            *self.compiler_args(),
            self.define("BLOCKWISE_BACKENDS", ["serial", *backends]),
            self.define("BLOCKWISE_BUILD_TESTS", self.run_tests),
            self.define("BLOCKWISE_BUILD_EXAMPLES", False),
            self.define(f"CMAKE_{kernels}_FIND_PACKAGE_KokkosKernels", True),
            self.define_from_variant("BLOCKWISE_ENABLE_FORTRAN", "fortran"),
            self.define_from_variant("BLOCKWISE_ENABLE_HDF5", "hdf5"),
            self.define_from_variant("BLOCKWISE_ENABLE_MPI", "mpi"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        if self.spec.satisfies("+hdf5"):
            for plugin in Path(self.prefix).glob("lib*/hdf5/plugin"):
                env.prepend_path("HDF5_PLUGIN_PATH", str(plugin))

    @run_after("install")
    def keep_examples(self) -> None:
        cache_extra_test_sources(self, ["examples"])

    def test_examples(self) -> None:
        """Build the examples against the installed library, and run them."""
        source = join_path(self.test_suite.current_test_cache_dir, "examples")
        tools = self.spec["cmake"].prefix.bin
        prefixes = [spec.prefix for spec in self.spec.traverse(deptype="link")]
        with working_dir(join_path(source, "build"), create=True):
            cmake = Executable(tools.cmake)
            cmake(source, self.define("CMAKE_PREFIX_PATH", prefixes), *self.compiler_args())
            cmake("--build", ".")
            Executable(tools.ctest)("--output-on-failure", "--no-tests=error")
