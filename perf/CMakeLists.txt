# Apart from main.cpp, so that nvcc never has to compile CLI11 or the JSON library.
add_library(coset_perf_harness STATIC harness.cpp backend.cpp)
target_include_directories(coset_perf_harness PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(coset_perf_harness PRIVATE Coset::core Kokkos::kokkos)

add_executable(coset-perf main.cpp report.cpp)
target_link_libraries(coset-perf PRIVATE coset_perf_harness CLI11::CLI11 nlohmann_json::nlohmann_json)

# coset_add_perf_suite(NAME SOURCES file... [LIBRARIES target...])
#
# Links a suite into coset-perf, and adds the slow test perf-NAME, which runs it with --quick.
function(coset_add_perf_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(coset_perf_${name} OBJECT ${arg_SOURCES})
  target_link_libraries(coset_perf_${name} PRIVATE coset_perf_harness ${arg_LIBRARIES})
  target_link_libraries(coset-perf PRIVATE coset_perf_${name})
  add_test(NAME perf-${name} COMMAND coset-perf ${name} --quick)
  set_tests_properties(perf-${name} PROPERTIES LABELS slow)
endfunction()

add_library(coset_perf_workloads STATIC
  propagate/hash_table_peer.cpp propagate/interleaving.cpp propagate/step_builder.cpp propagate/workloads.cpp)
target_link_libraries(coset_perf_workloads PUBLIC Coset::model)
add_library(coset_perf_run STATIC propagate/coset_run.cpp)
target_link_libraries(coset_perf_run PUBLIC coset_perf_harness coset_perf_workloads PRIVATE Coset::simulation coset_test_engines)
coset_add_perf_suite(propagate SOURCES propagate/suite.cpp LIBRARIES coset_perf_run)
coset_add_perf_suite(checkpoint SOURCES checkpoint/suite.cpp LIBRARIES coset_perf_run Coset::io)
add_executable(coset-perf-case propagate/case_main.cpp)
target_link_libraries(coset-perf-case PRIVATE coset_perf_run)

add_library(coset_perf_brickwork STATIC physics/brickwork.cpp physics/paulistrings_peer.cpp)
target_link_libraries(coset_perf_brickwork PUBLIC Coset::model PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(coset_perf_brickwork
  PRIVATE "COSET_PAULISTRINGS_SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/physics/paulistrings_peer.py\"")
coset_add_perf_suite(physics SOURCES physics/suite.cpp
                     LIBRARIES coset_perf_brickwork coset_perf_workloads Coset::simulation coset_test_engines)

if(COSET_HAS_MPI)
  add_subdirectory(ranks)
endif()
add_subdirectory(tables)

coset_add_perf_suite(load SOURCES load/suite.cpp LIBRARIES Coset::io)

coset_add_perf_suite(collectives SOURCES collectives/suite.cpp LIBRARIES Coset::algorithms)

# The peers link no Kokkos, which keeps its compiler flags away from them.
add_library(coset_perf_sort_peers STATIC sort/host_peers.cpp)
target_link_libraries(coset_perf_sort_peers PRIVATE Coset::core $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
find_package(hwy QUIET CONFIG)
if(TARGET hwy::hwy_contrib)
  target_link_libraries(coset_perf_sort_peers PRIVATE hwy::hwy_contrib)
  target_compile_definitions(coset_perf_sort_peers PRIVATE COSET_HAS_HIGHWAY)
endif()
coset_add_perf_suite(sort SOURCES sort/suite.cpp sort/host_cases.cpp LIBRARIES coset_perf_sort_peers Coset::algorithms)
if(COSET_ENABLE_CUDA)
  target_sources(coset_perf_sort_peers PRIVATE sort/cub_peers.cu)
  target_sources(coset_perf_sort PRIVATE sort/cuda_cases.cpp)
  target_compile_definitions(coset_perf_sort PRIVATE COSET_PERF_CUDA)
endif()
