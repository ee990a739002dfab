#pragma once

#include <coset/simulation/engine/runs.hpp>
#include <coset/simulation/engine/start.hpp>
#include <coset/simulation/engine/stored_sum.hpp>
#include <coset/simulation/plan/window_planner.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

namespace coset::detail {

/// A sum on its way through a circuit: a back end's store, the planning that each next pass over it needs, and the
/// truncation that looks at all terms at once.
class WindowedSum {
 public:
  /// Called before each window, with the `source` of its first operation.
  using OnWindow = std::function<void(std::size_t source)>;

  /// An empty sum. All arguments but `settings` must outlive it.
  WindowedSum(const Backend& backend, const StoreSettings& settings, const QubitNumbering& numbering,
              const PropagateOptions& options);

  void load(const Start& start);

  /// Takes over the terms of `other`, its cutoff and what it has dropped. Requires an empty sum.
  void load(const WindowedSum& other);

  /// Adds to `slopes`, if there are any, by the rotations' varying angles.
  void apply(std::span<const Segment> segments, const OnWindow& on_window, std::span<std::uint64_t> slopes = {});

  /// Applies PropagateOptions::max_terms, and starts its next interval.
  void limit_terms();

  /// For later gates only.
  void set_cutoff(double cutoff);

  DroppedNorms dropped() const { return DroppedNorms(settled_).add(store_->dropped(), store_->truncation()); }
  TermStore& store() const { return *store_; }

  /// Requires that no Clifford is pending.
  StoredSum stored() const;

 private:
  std::size_t until_next_limit(std::span<const Operation> operations);
  void apply_window(const Window& window, std::span<std::uint64_t> slopes);
  void apply_clifford(const Segment& segment);
  void widen_to_layout();
  void raise_cutoff(std::uint64_t most_terms);
  void drop_up_to(Rank last_dropped);
  std::vector<Word> tie_hash() const;

  std::shared_ptr<TermStore> store_;
  const QubitNumbering& numbering_;
  const PropagateOptions& options_;
  KeyLayout layout_;
  WindowPlanner planner_;
  DroppedNorms settled_;  // all but what the store has tallied
  std::size_t gates_since_limit_ = 0;
};

}  // namespace coset::detail
