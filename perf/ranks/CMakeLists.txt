add_executable(coset-perf-ranks rank_main.cpp)
target_link_libraries(coset-perf-ranks PRIVATE coset_perf_run coset_perf_brickwork)

coset_add_perf_suite(ranks SOURCES launch.cpp suite.cpp LIBRARIES Coset::model)
target_compile_definitions(coset_perf_ranks PRIVATE "COSET_MPIEXEC=\"${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}\""
                                                    "COSET_PERF_RANKS=\"$<TARGET_FILE:coset-perf-ranks>\"")
add_dependencies(coset-perf coset-perf-ranks)
set_tests_properties(perf-ranks PROPERTIES ENVIRONMENT "${COSET_MPI_TEST_ENVIRONMENT}")
