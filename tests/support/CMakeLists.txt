# Apart from the rest, so that nvcc never has to compile doctest's implementation.
add_library(coset_test_kokkos STATIC kokkos_session.cpp)
target_link_libraries(coset_test_kokkos PRIVATE Coset::core Kokkos::kokkos)

add_library(coset_test_support STATIC main.cpp shared_folder.cpp skip.cpp)
target_include_directories(coset_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(coset_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  PRIVATE "COSET_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
target_link_libraries(coset_test_support PUBLIC doctest::doctest PRIVATE coset_test_kokkos)

coset_add_test(verdict SOURCES verdict_test.cpp)
function(coset_expect_status name status cases)
  add_test(NAME verdict-${name}
           COMMAND sh -c "\"$@\"; test $? = ${status}" sh $<TARGET_FILE:test-verdict> --no-skip "--test-case=${cases}")
endfunction()
coset_expect_status(no-case 1 misspelt)
coset_expect_status(no-assertion 1 "passes,asserts nothing")
coset_expect_status(skip-beside-pass 77 "passes,lacks its data")
coset_expect_status(skip-beside-failure 1 "fails,lacks its data")
