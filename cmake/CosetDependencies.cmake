# Finds everything that Coset builds on. docs/building.md lists the packages.

enable_language(C) # FindHDF5 compiles a C program
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
if(COSET_BUILD_TESTS)
  find_package(doctest REQUIRED)
endif()

find_package(Kokkos REQUIRED)
if(COSET_ENABLE_CUDA)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
