cmake_minimum_required(VERSION 3.22)
project(Coset VERSION 0.1.0 LANGUAGES CXX)

option(COSET_ENABLE_CUDA "Build the CUDA back end" OFF)
option(COSET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(COSET_BUILD_TESTS "Build the tests, the examples and coset-perf" ${PROJECT_IS_TOP_LEVEL})

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(CosetTargets)
include(CosetDependencies)

add_subdirectory(core)
add_subdirectory(algorithms)
add_subdirectory(simulation)
add_subdirectory(io)
add_subdirectory(drivers)

if(COSET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(perf)
  add_subdirectory(examples)
endif()
