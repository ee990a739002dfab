#pragma once

#include <coset/simulation/engine/term_store.hpp>
#include <coset/simulation/pauli_sum.hpp>
#include <coset/simulation/product_state.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace coset::detail {

/// A store with no Clifford pending, and what turns its rows back into Pauli strings.
class StoredSum {
 public:
  /// Rows are put in order a band of magnitudes at a time. A band holds an eighth of them, or `least_band_rows` if that
  /// is more.
  StoredSum(std::shared_ptr<TermStore> store, std::vector<Qubit> qubit_of_slot,
            std::uint64_t least_band_rows = 1 << 22);

  /// Lets go of a store that is about to change.
  void expire() { store_.reset(); }

  // See PropagatedSum.
  std::uint64_t size() const { return store().size(); }
  double l2_norm() const;
  double expectation(const ProductState& state) const;
  std::vector<double> overlaps(const PauliSum& strings) const;
  void for_each_chunk(const std::function<void(const PauliSum&)>& visit) const;

  /// The words of a SlotState.
  std::vector<Word> on_slots(const ProductState& state) const;

 private:
  TermStore& store() const;
  void visit_in_order(std::span<const Word> rows, const std::function<void(const PauliSum&)>& visit) const;
  void read_string(const Word* key, std::vector<PauliFactor>& factors) const;

  std::shared_ptr<TermStore> store_;
  std::vector<Qubit> qubit_of_slot_;
  std::uint64_t least_band_rows_;
};

}  // namespace coset::detail
