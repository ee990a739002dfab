coset_add_test(simulation-algebra SOURCES kokkos_kernels_test.cpp sum_algebra_test.cpp trotter_test.cpp
               LIBRARIES coset_test_simulation Coset::algebra)
add_test(NAME simulation-algebra-large COMMAND test-simulation-algebra --no-skip --test-case=large*)
set_tests_properties(simulation-algebra-large PROPERTIES LABELS slow ENVIRONMENT OMP_WAIT_POLICY=passive)
