# SPDX-License-Identifier: Apache-2.0

import os
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Coset(CMakePackage, CudaPackage, ROCmPackage):
    """A Pauli propagation simulator of quantum circuits, with the Kokkos sorts, team collectives and tables that it
    is built on."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this recipe

    test_requires_compiler = True

    license("Apache-2.0")

    version("main", branch="main", preferred=True)
    version("0.2.0", commit="5d91d9150aa91ad4ecf679b050fe69dce7628f04")
    version("0.1.0", commit="5c3e745a0f262e8b8461e2cee1ae9fcff826dc5f")

    variant(
        "simulation", default=True, description="Build the simulator and the command; without, only Kokkos is needed"
    )
    variant("openmp", default=True, description="Build the OpenMP back end")
    variant("mpi", default=False, when="+simulation", description="Run across MPI ranks")
    variant("python", default=False, when="+simulation", description="Build the Python package")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    depends_on("kokkos@3.7:5 +serial +pic cxxstd=20")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp", when="~openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")

    with when("+simulation"):
        depends_on("c", type="build")
        depends_on("kokkos-kernels")
        depends_on("kokkos-kernels +openmp", when="+openmp")
        depends_on("hdf5@1.10:")
        depends_on("hdf5 ~mpi", when="~mpi")
        depends_on("cli11@2.1:", type="build")
        depends_on("fmt@8.1: +pic", when="@0.2:")
        depends_on("utf8cpp@3.2:", type="build", when="@0.2:")
        depends_on("nlohmann-json@3.11:", type="build")
        depends_on("doctest@2.4:", type="test")

    depends_on("mpi", when="+mpi")

    with when("+python"):
        extends("python@3.11:")
        depends_on("py-nanobind@2.8:", type="build")
        depends_on("py-numpy@1.26:", type="run")
        depends_on("py-tqdm@4.60:", type="run")

    with when("+cuda"):
        depends_on("cuda@12:")
        depends_on("kokkos@4: +cuda_constexpr")
        depends_on("kokkos +wrapper", when="%cxx=gcc")
        requires("^kokkos +cuda_lambda", when="^kokkos@:4")
        requires("^kokkos@4.7.01:", when="^cuda@13:")
        conflicts("cuda_arch=none", msg="Name the GPU to build for, as in cuda_arch=90")

    for arch in CudaPackage.cuda_arch_values:
        with when(f"+cuda cuda_arch={arch}"):
            depends_on(f"kokkos +cuda cuda_arch={arch}")
            depends_on(f"kokkos-kernels +cuda cuda_arch={arch}", when="+simulation")

    conflicts("+rocm", when="@:0.1")
    conflicts("+cuda", when="+rocm", msg="Kokkos builds for one kind of GPU at a time")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos@4: +rocm ~cmake_lang amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    def compiler_args(self) -> list[str]:
        """For Coset, and for a project that uses it."""
        if self.spec.satisfies("+cuda"):
            return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]
        if self.spec.satisfies("+rocm") and not any(
            self.spec.satisfies(f"%cxx={name}") for name in ("clang", "rocmcc")
        ):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> list[str]:
        spec = self.spec
        args = [
            self.define("COSET_KOKKOS", "installed"),
            self.define("Kokkos_ROOT", spec["kokkos"].prefix),
            self.define(
                "COSET_BUILD_TESTS", bool(self.run_tests) and spec.satisfies("~cuda") and spec.satisfies("~rocm")
            ),
            self.define_from_variant("COSET_ENABLE_SIMULATION", "simulation"),
            self.define_from_variant("COSET_ENABLE_CUDA", "cuda"),
            self.define("COSET_ENABLE_MPI", spec.satisfies("+mpi")),
            self.define("COSET_ENABLE_PYTHON", spec.satisfies("+python")),
        ]
        if spec.satisfies("+simulation"):
            args.append(self.define("KokkosKernels_ROOT", spec["kokkos-kernels"].prefix))
        if spec.satisfies("+mpi"):
            args.append(self.define("MPI_C_COMPILER", spec["mpi"].mpicc))
        if spec.satisfies("+python"):
            args.append(self.define("Python_EXECUTABLE", spec["python"].command.path))
            args.append(self.define("COSET_PYTHON_INSTALL_DIR", os.path.relpath(python_platlib, self.prefix)))
        if spec.satisfies("+cuda"):
            args.append(self.define("CUDAToolkit_ROOT", spec["cuda"].prefix))
            args.append(self.define_from_variant("CMAKE_CUDA_ARCHITECTURES", "cuda_arch"))
        return args + self.compiler_args()

    @run_after("install")
    def keep_test_sources(self) -> None:
        cache_extra_test_sources(self, ["examples", "tests/package/project"])

    def test_examples(self) -> None:
        """build examples against the installed package, and run them"""
        tools = self.spec["cmake"].prefix.bin
        cmake = Executable(os.path.join(tools, "cmake"))
        ctest = Executable(os.path.join(tools, "ctest"))
        cmake(
            *("-S", os.path.join(self.test_suite.current_test_cache_dir, "tests/package/project"), "-B", "examples"),
            self.define("Coset_ROOT", self.prefix),
            self.define("SORT_ONLY", self.spec.satisfies("~simulation")),
            *self.compiler_args(),
        )
        cmake("--build", "examples")
        ctest("--test-dir", "examples", "--output-on-failure", "--no-tests=error")

    def test_python(self) -> None:
        """run a circuit with the Python package"""
        if self.spec.satisfies("~python"):
            raise SkipTest("Coset was installed without +python")
        python = self.spec["python"].command
        python("-c", "import coset; assert coset.expectation(coset.Circuit(1).add('x', [0]), 'Z0').value == -1")
