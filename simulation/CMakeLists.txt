# Coset::model is all of the simulator that needs no Kokkos.
coset_add_library(model
  circuit.cpp expression.cpp pauli_string.cpp pauli_sum.cpp propagated_sum.cpp
  plan/built_in_gates.cpp plan/gate_list.cpp
  engine/exact_sum.cpp engine/stored_sum.cpp)
target_link_libraries(coset_model PUBLIC Coset::core)
# A fused multiply-add rounds once where other back ends round twice.
target_compile_options(coset_model PRIVATE -ffp-contract=off)
