# Tests reach Kokkos through support/engines.hpp, so that few of them have to include it.
add_library(coset_test_engines STATIC support/engines.cpp support/overridden.cpp)
target_compile_options(coset_test_engines PRIVATE "${COSET_EXACT_ARITHMETIC}")
target_compile_definitions(coset_test_engines PRIVATE $<$<BOOL:${COSET_HAS_MPI}>:COSET_DETAIL_HAS_MPI>)
target_include_directories(coset_test_engines PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(coset_test_engines PRIVATE Coset::simulation)

add_library(coset_test_simulation STATIC
  oracles/dense_gradient.cpp oracles/density_matrix.cpp oracles/gate_by_gate.cpp oracles/gate_matrices.cpp oracles/known_channels.cpp
  oracles/problem.cpp oracles/state_vector.cpp
  support/checks.cpp support/compare.cpp support/random_circuits.cpp support/random_noise.cpp)
target_link_libraries(coset_test_simulation PUBLIC Coset::model coset_test_engines coset_test_support)

coset_add_test(simulation-model SOURCES circuit_test.cpp expression_test.cpp pauli_test.cpp LIBRARIES Coset::model)
coset_add_test(simulation-dense SOURCES dense_test.cpp join_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-truncation SOURCES fermion_limits_test.cpp guided_test.cpp reorder_test.cpp truncation_test.cpp uncertainty_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-dynamics SOURCES dynamics_test.cpp symmetry_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-echo SOURCES echo_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-noise SOURCES noise_test.cpp noisy_truncation_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-gradient SOURCES gradient_test.cpp surrogate_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-contract SOURCES many_runs_test.cpp pitfalls_test.cpp propagate_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-internals
  SOURCES internals/accumulators_test.cpp internals/collision_test.cpp internals/planner_test.cpp
          internals/host_loops_test.cpp internals/stored_sum_test.cpp
  LIBRARIES coset_test_simulation)
coset_add_test(simulation-memory-budget SOURCES memory_budget_test.cpp LIBRARIES coset_test_simulation)
coset_add_test(simulation-kokkos SOURCES kokkos_tools_test.cpp sparse_matrix_test.cpp
               LIBRARIES coset_test_simulation Kokkos::kokkos Kokkos::kokkoskernels)
coset_add_test(simulation-large-sum SOURCES large_sum_test.cpp LIBRARIES coset_test_simulation LABELS slow)

coset_add_test(simulation-narrow-teams SOURCES narrow_teams_test.cpp
               LIBRARIES coset_test_simulation coset_test_algorithms Coset::simulation)
target_compile_options(test-simulation-narrow-teams PRIVATE "${COSET_EXACT_ARITHMETIC}")

coset_add_test(simulation-reproducibility SOURCES reproducibility_test.cpp LIBRARIES coset_test_simulation)
if(Kokkos_ENABLE_OPENMP)
  foreach(threads 1 7)
    add_test(NAME simulation-reproducibility-${threads}-threads COMMAND test-simulation-reproducibility)
    set_tests_properties(simulation-reproducibility-${threads}-threads
                         PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_WAIT_POLICY=passive")
  endforeach()
  # Each thread takes memory of its own, which a small budget must allow for.
  add_test(NAME simulation-memory-budget-16-threads
           COMMAND test-simulation-memory-budget --test-case=raise_cutoff*)
  set_tests_properties(simulation-memory-budget-16-threads
                       PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=16;OMP_WAIT_POLICY=passive")
endif()

coset_add_test(simulation-workloads SOURCES workloads_test.cpp LIBRARIES coset_test_simulation Coset::io LABELS slow)
target_compile_definitions(test-simulation-workloads
                           PRIVATE "COSET_WORKLOADS_DIR=\"${CMAKE_CURRENT_BINARY_DIR}/workloads\"")
if(COSET_ENABLE_CUDA)
  add_test(NAME simulation-workloads-large COMMAND test-simulation-workloads --no-skip --test-case=large*)
  set_tests_properties(simulation-workloads-large PROPERTIES LABELS slow SKIP_RETURN_CODE 77)
endif()
