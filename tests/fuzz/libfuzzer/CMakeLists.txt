# The fuzzers, as a project of their own: they need Clang, and neither Kokkos nor HDF5. ../run.sh builds and runs them.
cmake_minimum_required(VERSION 3.22)
project(CosetFuzzers LANGUAGES CXX)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(utf8cpp REQUIRED)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${root}" "${PROJECT_BINARY_DIR}/include/coset" SYMBOLIC)
include_directories("${PROJECT_BINARY_DIR}/include")

add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -O1 -gline-tables-only
                    -Wno-deprecated-declarations)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(patterns
  core/wording
  io/circuits/* io/qasm/* io/stim/* io/sums/* io/text/* io/input_error io/noise/model_file io/product_state_text
  simulation/model/*)
list(TRANSFORM patterns REPLACE ".+" "${root}/\\0.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_library(parsers STATIC ../targets.cpp ${sources})
target_link_libraries(parsers PRIVATE fmt::fmt nlohmann_json::nlohmann_json utf8::cpp)

file(GLOB targets RELATIVE "${PROJECT_SOURCE_DIR}/../seeds" "${PROJECT_SOURCE_DIR}/../seeds/*")
foreach(target IN LISTS targets)
  add_executable(fuzz-${target} entry.cpp)
  target_compile_definitions(fuzz-${target} PRIVATE "COSET_FUZZ_TARGET=\"${target}\"")
  target_link_libraries(fuzz-${target} PRIVATE parsers)
endforeach()
