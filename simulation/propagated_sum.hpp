#pragma once

#include <coset/simulation/pauli_sum.hpp>
#include <coset/simulation/product_state.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace coset {

class PropagatedSum;

namespace detail {
class StoredSum;

PropagatedSum as_propagated_sum(std::shared_ptr<const StoredSum> terms);

/// Null for a sum that no run has made.
const StoredSum* stored_sum_of(const PropagatedSum& sum);
}  // namespace detail

/// The sum of a run, in the memory where it was computed. Copies share the terms. Like a Kokkos view, it must be
/// destroyed before Kokkos is finalized. Use it from one thread at a time. One that has expired (see
/// PropagateOptions::on_sum) throws std::logic_error.
///
/// Terms are read largest magnitude first, with ties in the order of their strings, so every back end gives the same
/// sequence.
///
/// After a run on many ranks, each holds a part. All must then make the same calls, other than of `size` and
/// `for_each_own_chunk`, and each gets the answer for the whole sum.
class PropagatedSum {
 public:
  /// An empty sum.
  PropagatedSum() = default;

  std::uint64_t size() const;

  // The next four run where the terms lie, and copy none of them.

  /// The root of the sum of the squared coefficients.
  double l2_norm() const;

  double expectation(const ProductState& state) const;

  /// For each term c P of `strings`, c times this sum's coefficient of P: tr(c P O) / 2^n.
  std::vector<double> overlaps(const PauliSum& strings) const;

  /// The sum of `overlaps(other)`.
  double overlap(const PauliSum& other) const;

  /// Hands all terms to `visit`, a bounded number at a time. It sorts them in the part of the run's memory
  /// budget that the sum leaves free.
  void for_each_chunk(const std::function<void(const PauliSum&)>& visit) const;

  /// The same for the terms that this rank holds. It waits for no other rank.
  void for_each_own_chunk(const std::function<void(const PauliSum&)>& visit) const;

  /// A copy of all terms in host memory.
  PauliSum to_pauli_sum() const;

 private:
  friend PropagatedSum detail::as_propagated_sum(std::shared_ptr<const detail::StoredSum> terms);
  friend const detail::StoredSum* detail::stored_sum_of(const PropagatedSum& sum);

  std::shared_ptr<const detail::StoredSum> terms_;
};

}  // namespace coset
