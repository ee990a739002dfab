#pragma once

#include <coset/simulation/pauli_sum.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace coset {

namespace detail {
class StoredSum;
}

/// The sum that a run ended with, left in the memory where it was computed. Copies share the terms. Like a Kokkos view,
/// it must be destroyed before Kokkos is finalized.
///
/// Terms are read largest magnitude first, with ties in the order of their strings, so every back end gives the same
/// sequence.
class PropagatedSum {
 public:
  /// An empty sum.
  PropagatedSum() = default;
  explicit PropagatedSum(std::shared_ptr<const detail::StoredSum> terms);

  std::uint64_t size() const;

  /// Hands all terms to `visit`, a bounded number at a time. Needs host memory for about an eighth of a large sum.
  void for_each_chunk(const std::function<void(const PauliSum&)>& visit) const;

  /// A copy of all terms in host memory.
  PauliSum to_pauli_sum() const;

 private:
  std::shared_ptr<const detail::StoredSum> terms_;
};

}  // namespace coset
