#pragma once

#include <coset/simulation/engine/term_store.hpp>
#include <coset/simulation/pauli_sum.hpp>
#include <coset/simulation/plan/qubit_numbering.hpp>
#include <coset/simulation/plan/window_planner.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace coset::detail {

class StoredSum;

/// A sum on its way through a circuit: a back end's store, and the planning that each next pass over it needs.
class WindowedSum {
 public:
  WindowedSum(std::unique_ptr<TermStore> store, const QubitNumbering& numbering, std::size_t window_gates);

  /// Stores the terms of a simplified sum.
  void load(const PauliSum& terms);

  /// Applies as many of `rotations` as make one window, and returns their number.
  std::size_t apply_next_window(std::span<const Rotation> rotations);

  void apply_clifford(const Segment& segment);

  /// The expectation value in a basis state, spelled as in PropagateOptions.
  double value(std::string_view state);

  const TermStore& store() const { return *store_; }

  std::shared_ptr<const StoredSum> finish() &&;

 private:
  void widen_to_layout();
  void apply_window(const Window& window);

  std::unique_ptr<TermStore> store_;
  QubitNumbering numbering_;
  KeyLayout layout_;
  WindowPlanner planner_;
};

}  // namespace coset::detail
