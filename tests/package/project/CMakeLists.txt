# A project outside Coset that builds examples against an installed copy. ../test.sh and the Spack recipe run it.
cmake_minimum_required(VERSION 3.22)
project(UsesCoset LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks
enable_testing()

option(SORT_ONLY "Ask Coset for its algorithms alone" OFF)
option(OWN_KOKKOS "Find Kokkos and any MPI before Coset, as a program does that has them already" OFF)

function(add_example name)
  add_executable(${name} "${PROJECT_SOURCE_DIR}/../../../examples/${name}.cpp")
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${name}>)
endfunction()

if(OWN_KOKKOS)
  find_package(Kokkos REQUIRED)
  find_package(MPI COMPONENTS CXX)
endif()

if(SORT_ONLY)
  find_package(Coset 0.1 REQUIRED COMPONENTS algorithms)
  add_example(03_sorting Coset::algorithms)
else()
  find_package(Coset 0.1 REQUIRED)
  add_example(04_tables Coset::tables Coset::io)
  add_example(06_sums Coset::algebra)
  add_example(07_simulation_driver Coset::simulation Coset::io)
  if(Coset_HAS_MPI AND MPI_CXX_FOUND)
    set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2)
    add_example(08_ranks Coset::simulation MPI::MPI_CXX)
  endif()
endif()
