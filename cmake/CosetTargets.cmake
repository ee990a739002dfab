# Compiler settings shared by every target, and the functions that declare targets.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Most of a compiler's time goes on the headers that a file includes, so it gets the files of a target in batches.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile the files of each target in batches")
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "How many files make one batch")
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")

if(COSET_SANITIZE)
  if(COSET_ENABLE_CUDA)
    message(FATAL_ERROR "COSET_SANITIZE is for the host back ends; turn COSET_ENABLE_CUDA off")
  endif()
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Headers are included as <coset/PART/NAME.hpp>, in the build tree as in an installation.
set(COSET_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${COSET_INCLUDE_DIR}/coset")
foreach(part core algorithms simulation io)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${part}" "${COSET_INCLUDE_DIR}/coset/${part}" SYMBOLIC)
endforeach()
file(CONFIGURE OUTPUT "${COSET_INCLUDE_DIR}/coset/version.hpp"
     CONTENT "#pragma once\n\n#define COSET_VERSION \"${PROJECT_VERSION}\"\n")

# coset_add_library(NAME SOURCES...) declares the library coset_NAME, also known as Coset::NAME. It is installed,
# as Coset::detail_NAME unless CosetInstall.cmake lists it as public.
#
# In a CUDA build nvcc compiles the .cu files and every file of a target that links Kokkos. It is slow, so code that
# needs no Kokkos goes into a library that does not link it.
function(coset_add_library name)
  add_library(coset_${name} STATIC ${ARGN})
  add_library(Coset::${name} ALIAS coset_${name})
  target_include_directories(coset_${name} PUBLIC "$<BUILD_INTERFACE:${COSET_INCLUDE_DIR}>")
  target_compile_features(coset_${name} PUBLIC cxx_std_20)
  set_property(GLOBAL APPEND PROPERTY COSET_LIBRARIES ${name})
endfunction()
