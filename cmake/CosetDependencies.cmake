# Finds everything that Coset builds on. docs/building.md lists the packages.

if(COSET_ENABLE_SIMULATION)
  enable_language(C) # FindHDF5 and FindMPI compile C programs
  find_package(HDF5 REQUIRED COMPONENTS C)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
if(COSET_BUILD_TESTS)
  find_package(doctest REQUIRED)
endif()
if(COSET_ENABLE_CUDA)
  foreach(coset_folder "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
    if(coset_folder MATCHES " " AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
      message(FATAL_ERROR "Kokkos's nvcc_wrapper cannot take a path with a space. Move '${coset_folder}' to one without.")
    endif()
  endforeach()
  find_package(CUDAToolkit REQUIRED)
endif()

# COSET_HAS_MPI says whether there is the target MPI::MPI_C.
set(COSET_HAS_MPI OFF)
string(TOUPPER "${COSET_ENABLE_MPI}" coset_wants_mpi)
if(NOT coset_wants_mpi MATCHES "^(AUTO|ON|OFF|TRUE|FALSE|YES|NO|1|0)$")
  message(FATAL_ERROR "COSET_ENABLE_MPI is '${COSET_ENABLE_MPI}', but must be AUTO, ON or OFF.")
elseif(coset_wants_mpi AND COSET_ENABLE_SIMULATION)
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    set(COSET_HAS_MPI ON)
    add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX) # the C++ bindings would need another library
    message(STATUS "Using MPI ${MPI_C_VERSION} from ${MPI_C_COMPILER}")
  elseif(coset_wants_mpi STREQUAL "AUTO")
    message(STATUS "Found no MPI, so Coset will run in one process")
  else()
    message(FATAL_ERROR "Found no MPI. Put its mpicc on the PATH, or set -DCOSET_ENABLE_MPI=OFF.")
  endif()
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
