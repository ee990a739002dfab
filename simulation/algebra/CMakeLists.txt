target_sources(coset_model PRIVATE trotter.cpp)
