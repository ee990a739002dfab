#pragma once

#include <coset/simulation/engine/arithmetic.hpp>
#include <coset/simulation/engine/memory_budget.hpp>
#include <coset/simulation/engine/row.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace coset::detail {

struct KeyMap;
struct Window;

/// What every back end is told at the start of a run.
struct StoreSettings {
  Truncation truncation;
  std::uint64_t memory_budget = 0;
  /// The width that keys would have if the sum reached every qubit that it can.
  int most_key_words = 1;
  /// See EngineOverrides.
  std::size_t room = 0;
};

/// What became of the terms in one pass.
struct PassOutcome {
  /// Terms whose classes outgrew fast memory. They are as they were before the pass.
  std::uint64_t handed_back = 0;
  /// For each gate, a number that is proportional to how often those terms meet it. May be empty.
  std::vector<std::uint64_t> meetings = {};
};

/// A sum of distinct terms in a back end's memory, and the kernels that act on it.
///
/// A pass acts on the current group of terms, which at first is all of them. If it hands terms back, those become the
/// current group until `rejoin`. After a function has thrown, only `visit_rows` may be called, and it shows most terms.
class TermStore {
 public:
  using RowVisitor = std::function<void(std::span<const Word> rows)>;

  explicit TermStore(const StoreSettings& settings)
      : truncation_(settings.truncation), budget_(settings.memory_budget) {}
  TermStore(const TermStore&) = delete;
  TermStore& operator=(const TermStore&) = delete;
  virtual ~TermStore() = default;

  virtual std::uint64_t size() const = 0;

  /// Pads every key with zeros to `key_words`, which is more than it has.
  virtual void widen(int key_words) = 0;

  /// Adds rows whose keys differ from each other and from those in the store.
  virtual void append(std::span<const Word> rows) = 0;

  /// Takes the current group through a window, with truncation after each gate.
  virtual PassOutcome pass(const Window& window) = 0;

  /// Merges the terms that were last handed back into the group that they came from.
  virtual void rejoin() = 0;

  /// Takes all terms through a run of Cliffords.
  virtual void apply(const KeyMap& map) = 0;

  /// The expectation value in the basis state that has a Z bit in `ones` for each slot in state 1.
  virtual double value(std::span<const Word> ones) = 0;

  /// Shows all rows, some at a time, in host memory and in no particular order.
  virtual void visit_rows(const RowVisitor& visit) const = 0;

  /// Frees what only passes need.
  virtual void release_scratch() = 0;

  /// The size of component at which a pass costs about twice what it does for commuting gates.
  virtual double component_scale() const = 0;

  /// About how much of the budget one term takes.
  virtual double bytes_per_term() const = 0;

  int key_words() const { return static_cast<int>(support_.size()); }
  RealRows format() const { return RealRows(key_words()); }

  /// A key with every bit set that any term has, and perhaps more.
  std::span<const Word> support() const { return support_; }

  const Dropped& dropped() const { return dropped_; }
  const MemoryBudget& budget() const { return budget_; }

 protected:
  void add_to_support(const Word* key) {
    for (int w = 0; w < key_words(); ++w) support_[w] |= key[w];
  }

  Truncation truncation_;
  MemoryBudget budget_;
  std::vector<Word> support_ = {0};
  Dropped dropped_;
};

}  // namespace coset::detail
