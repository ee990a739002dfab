coset_add_test(fuzz-seeds SOURCES seeds_test.cpp targets.cpp LIBRARIES Coset::io)
target_compile_definitions(test-fuzz-seeds PRIVATE "COSET_FUZZ_SEEDS=\"${CMAKE_CURRENT_SOURCE_DIR}/seeds\"")
