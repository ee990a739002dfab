# coset_add_example(NAME LIBRARY...) builds NAME.cpp, and runs it as the test example-NAME. One that links MPI
# runs on two ranks.
function(coset_add_example name)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE ${ARGN})
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name}
                                                   RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if("MPI::MPI_C" IN_LIST ARGN)
    set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS})
  endif()
  add_test(NAME example-${name} COMMAND ${launcher} $<TARGET_FILE:example-${name}>)
  set_tests_properties(example-${name} PROPERTIES ENVIRONMENT "${COSET_MPI_TEST_ENVIRONMENT}")
endfunction()

coset_add_example(01_propagate Coset::simulation)
coset_add_example(02_team_collectives Coset::algorithms)
coset_add_example(03_sorting Coset::algorithms)
coset_add_example(04_tables Coset::tables Coset::io)
coset_add_example(05_noise_and_gradient Coset::simulation)
coset_add_example(06_sums Coset::algebra)
coset_add_example(07_simulation_driver Coset::simulation Coset::io)
if(COSET_HAS_MPI)
  coset_add_example(08_ranks Coset::simulation MPI::MPI_C)
endif()
