# These tests start the command as a user does.
add_library(coset_test_command STATIC command.cpp reference.cpp)
target_link_libraries(coset_test_command PUBLIC coset_test_support Coset::io nlohmann_json::nlohmann_json)
target_compile_definitions(coset_test_command PRIVATE
  "COSET_COMMAND=\"$<TARGET_FILE:coset>\"" "COSET_EXAMPLES=\"${PROJECT_SOURCE_DIR}/examples\"")
add_dependencies(coset_test_command coset)

coset_add_test(command SOURCES command_test.cpp converge_test.cpp evolve_test.cpp formats_test.cpp inspect_test.cpp physics_test.cpp
               sweep_test.cpp uncertainty_test.cpp LIBRARIES coset_test_command coset_drivers_common)
coset_add_test(command-checkpoint SOURCES checkpoint_command_test.cpp LIBRARIES coset_test_command)
add_test(NAME command-checkpoint-large COMMAND test-command-checkpoint --no-skip --test-case=large*)
set_tests_properties(command-checkpoint-large PROPERTIES LABELS slow ENVIRONMENT OMP_WAIT_POLICY=passive)
coset_add_test(command-echo SOURCES echo_command_test.cpp LIBRARIES coset_test_command)
coset_add_test(command-jobs SOURCES jobs_test.cpp LIBRARIES coset_test_command)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT COSET_SANITIZE AND NOT COSET_DEVICE) # those hold memory of their own
  coset_add_test(command-resident-memory SOURCES resident_memory_test.cpp LIBRARIES coset_test_command)
endif()
coset_add_test(command-reference SOURCES reference_test.cpp LIBRARIES coset_test_command)
add_test(NAME command-reference-all-detectors COMMAND test-command-reference --no-skip --test-case=all*)
set_tests_properties(command-reference-all-detectors PROPERTIES LABELS slow SKIP_RETURN_CODE 77)
coset_add_test(command-inputs SOURCES inputs_test.cpp LIBRARIES coset_test_command)
coset_add_test(command-sum SOURCES sum_command_test.cpp LIBRARIES coset_test_command)
coset_add_test(exact-kicked-ising SOURCES kicked_ising_test.cpp LIBRARIES coset_test_command LABELS slow)
if(COSET_HAS_MPI)
  coset_add_test(command-ranks SOURCES ranks_command_test.cpp LIBRARIES coset_test_command)
  target_compile_definitions(test-command-ranks PRIVATE "COSET_MPIEXEC=\"${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}\"")
  set_tests_properties(command-ranks PROPERTIES ENVIRONMENT "${COSET_MPI_TEST_ENVIRONMENT}")
endif()
