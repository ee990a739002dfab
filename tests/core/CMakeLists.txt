coset_add_test(core SOURCES free_memory_test.cpp LIBRARIES Coset::core)
