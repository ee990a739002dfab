# Finds everything that Coset builds on. docs/building.md lists the packages.

enable_language(C) # FindHDF5 compiles a C program
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
if(COSET_BUILD_TESTS)
  find_package(doctest REQUIRED)
endif()
if(COSET_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

include(CosetKokkos)

if(COSET_ENABLE_CUDA)
  # Unless told otherwise, the .cu files are built for the GPU that Kokkos was built for.
  if(NOT CMAKE_CUDA_ARCHITECTURES AND Kokkos_ARCH MATCHES "(VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)([0-9]+)")
    set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_2})
  endif()
  if(NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  enable_language(CUDA)
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION) # CMake knows nvcc's flag only from 3.25.2
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endif()
