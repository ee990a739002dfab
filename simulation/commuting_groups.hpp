#pragma once

#include <coset/simulation/pauli_sum.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace coset {

enum class Commutation : std::uint8_t {
  general,     ///< the strings commute as operators, as X0 X1 and Z0 Z1 do
  qubit_wise,  ///< they are equal on each qubit that both act on, so one-qubit measurements serve them all
};

/// Splits the terms of `sum` into groups that commute within themselves. Each term is in one group, as it was given. A
/// group keeps the order of its terms, and groups come in the order of their first terms.
///
/// The groups are the colours of the graph that joins terms in conflict. It is coloured greedily twice, in the order of
/// the terms and by falling number of conflicts, and the second is taken if it has fewer colours. The result is the
/// same on every space, thread count and version of Kokkos Kernels, and need not have the fewest groups possible.
///
/// `space` is as for `propagate`. The graph is built on it, and coloured on the calling thread. Throws
/// std::length_error, before the graph is built, if it would not fit in `memory_budget`, or without one in the memory
/// that is free; it takes 8 bytes for each conflict.
template <class Space>
std::vector<PauliSum> commuting_groups(const Space& space, const PauliSum& sum,
                                       Commutation commutation = Commutation::general,
                                       std::optional<std::uint64_t> memory_budget = {});

}  // namespace coset
