coset_add_library(core free_memory.cpp)
