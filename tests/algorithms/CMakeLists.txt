add_library(coset_test_simulated_team STATIC simulated_team.cpp)

coset_add_test(team-scan SOURCES team_scan_test.cpp LIBRARIES Coset::algorithms coset_test_simulated_team)
coset_add_test(radix-sort SOURCES radix_sort_test.cpp LIBRARIES Coset::algorithms)
