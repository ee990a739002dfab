add_library(coset_portability_cases STATIC cases.cpp)
target_include_directories(coset_portability_cases PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(coset_portability_cases PRIVATE Coset::algebra Coset::simulation Coset::tables)

add_executable(coset-portability main.cpp problems.cpp)
target_link_libraries(coset-portability PRIVATE coset_portability_cases coset_test_kokkos Coset::model)

add_custom_target(portability COMMAND coset-portability USES_TERMINAL)
add_test(NAME portability COMMAND coset-portability)
set_tests_properties(portability PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
