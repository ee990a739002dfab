add_library(coset_test_algorithms STATIC keys.cpp simulated_team.cpp)
target_link_libraries(coset_test_algorithms PUBLIC Coset::core)

coset_add_test(team-scan SOURCES team_scan_test.cpp LIBRARIES Coset::algorithms coset_test_algorithms)
coset_add_test(radix-sort SOURCES radix_sort_test.cpp LIBRARIES Coset::algorithms coset_test_algorithms)
