# Apart from the rest, so that nvcc never has to compile doctest's implementation.
add_library(coset_test_kokkos STATIC kokkos_session.cpp)
target_link_libraries(coset_test_kokkos PRIVATE Coset::core Kokkos::kokkos)

add_library(coset_test_support STATIC main.cpp shared_folder.cpp)
target_include_directories(coset_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(coset_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  PRIVATE "COSET_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
target_link_libraries(coset_test_support PUBLIC doctest::doctest PRIVATE coset_test_kokkos)
