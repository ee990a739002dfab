cmake_minimum_required(VERSION 3.22)
project(Coset VERSION 0.2.0 LANGUAGES CXX)

include(CMakeDependentOption)
option(COSET_ENABLE_SIMULATION "Build the simulator, io and the command; the algorithms alone need only Kokkos" ON)
option(COSET_ENABLE_CUDA "Build the CUDA back end" OFF)
set(COSET_ENABLE_MPI AUTO CACHE STRING "Run across MPI ranks: ON, OFF, or AUTO for wherever MPI is found")
set_property(CACHE COSET_ENABLE_MPI PROPERTY STRINGS AUTO ON OFF)
option(COSET_ENABLE_PYTHON "Build the Python package" OFF)
option(COSET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
cmake_dependent_option(COSET_BUILD_TESTS "Build the tests, the examples and coset-perf" ${PROJECT_IS_TOP_LEVEL}
                       COSET_ENABLE_SIMULATION OFF)
cmake_dependent_option(COSET_INSTALL "Install the libraries and the CMake package" ${PROJECT_IS_TOP_LEVEL}
                       "NOT SKBUILD" OFF)

if(COSET_ENABLE_PYTHON AND NOT COSET_ENABLE_SIMULATION)
  message(FATAL_ERROR "The Python package needs the simulator. Turn COSET_ENABLE_SIMULATION on, or Python off.")
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(CosetTargets)
include(CosetDependencies)

add_subdirectory(core)
add_subdirectory(algorithms)
if(COSET_ENABLE_SIMULATION)
  add_subdirectory(simulation)
  add_subdirectory(io)
  add_subdirectory(drivers)
endif()

if(COSET_INSTALL)
  include(CosetInstall)
endif()

if(COSET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(NOT COSET_SANITIZE) # its times would mean nothing
    add_subdirectory(perf)
  endif()
endif()
