#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/propagate.hpp>
#include <coset/simulation/store/memory_budget.hpp>
#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/store/saved_terms.hpp>
#include <coset/simulation/terms/exact_sum.hpp>
#include <coset/simulation/terms/row_queries.hpp>
#include <coset/simulation/terms/rule.hpp>
#include <coset/simulation/terms/symmetry_table.hpp>
#include <coset/simulation/window/window.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <typeinfo>
#include <utility>
#include <vector>

namespace coset::detail {

struct KeyMap;

/// What every back end is told at the start of a run.
struct StoreSettings {
  Rule rule;
  std::uint64_t memory_budget = 0;
  /// The width that keys would have if the sum reached every qubit that it can.
  int most_key_words = 1;
  /// See EngineOverrides.
  std::size_t room = 0;
  /// Whether coefficients are Differentials.
  bool differentiates = false;
  /// Whether a pass keeps under `most_terms` by handing terms back, and does not throw at the budget.
  bool yields_at_budget = false;
  /// The cache of PropagateOptions::workspace.
  std::weak_ptr<BlockCache> cache = {};
  /// The budget that `memory_budget` is a share of.
  std::shared_ptr<MemoryBudget> whole_budget = {};
  /// Once this returns true, a pass may end early by handing back the terms that it has not come to. It is called from
  /// many threads.
  std::function<bool()> is_interrupted = [] { return false; };
  /// Whether the budget must leave room for `merge_equal_keys`.
  bool merges = false;
};

/// What became of the terms in one pass.
struct PassOutcome {
  /// The number of terms whose classes outgrew fast memory. They are as they were before the pass.
  std::uint64_t handed_back = 0;
  /// For each gate, a number that is proportional to how often those terms meet it. May be empty.
  std::vector<std::uint64_t> meetings = {};
  /// Whether some terms were handed back only to keep under `most_terms`.
  bool is_full = false;
  /// For each gate of a run that differentiates, the sum of TurnedPair::slope over its pairs.
  std::vector<std::uint64_t> slopes = {};
  /// If there are any, the window is not done, and these must be passed in its place.
  std::vector<Window> parts = {};
};

/// A sum of distinct terms in a back end's memory, and the kernels that act on it.
///
/// The terms lie in a stack of groups, and a pass acts on the last, the current group. At first that holds all terms.
/// After a function has thrown, only `visit_rows` may be called, and it shows most terms.
///
/// A store may span ranks (distributed/distributed_store.cpp). All then make the same calls and get the same answers,
/// but each gives its own rows to `append`, and is shown its own by `visit_rows`.
class TermStore {
 public:
  using RowVisitor = std::function<void(std::span<const Word> rows)>;

  explicit TermStore(const StoreSettings& settings, Communicator communicator = {})
      : rule_(settings.rule),
        budget_(settings.memory_budget, settings.cache, settings.whole_budget),
        differentiates_(settings.differentiates),
        yields_at_budget_(settings.yields_at_budget),
        communicator_(std::move(communicator)) {}
  virtual ~TermStore() = default;

  // Holding terms

  /// The number of terms in all groups.
  virtual std::uint64_t size() const = 0;
  /// Estimates how many terms the budget holds if keys have this width.
  virtual std::uint64_t most_terms(int key_words) const = 0;
  /// See Progress::fullness. Ranks need not ask together.
  virtual double fullness() const = 0;
  /// Pads every key with zeros to `key_words`, which must be more than it has.
  virtual void widen(int key_words) = 0;
  /// Adds rows whose keys differ from each other and from those in the store.
  virtual void append(std::span<const Word> rows) = 0;
  /// Copies the rows of `other`. Requires an empty store of the same kind, with the same format.
  virtual void copy_rows(const TermStore& other) = 0;
  /// Whether `other` is of the same kind.
  virtual bool can_copy(const TermStore& other) const { return typeid(*this) == typeid(other); }
  /// Removes all terms, and empties the support. Requires a single group.
  virtual void clear() = 0;

  int key_words() const { return static_cast<int>(support_.size()); }
  RowShape format() const { return RowShape(key_words(), differentiates_); }
  const MemoryBudget& budget() const { return budget_; }

  /// The support is a key with every bit set that any term has, and perhaps more.
  std::span<const Word> support() const { return support_; }
  void set_support(std::span<const Word> support) { support_.assign(support.begin(), support.end()); }

  // Passing

  /// Takes the current group through a window, with truncation after each gate. Terms that it hands back become the
  /// current group until `rejoin`.
  virtual PassOutcome pass(const Window& window) = 0;
  /// Starts an empty current group, as if a pass had handed back nothing.
  virtual void begin_group() = 0;
  /// Merges the current group into the group that it came from.
  virtual void rejoin() = 0;
  /// Takes all terms through a run of Cliffords.
  virtual void apply(const KeyMap& map) = 0;
  /// Frees the memory that only passes need.
  virtual void release_scratch() = 0;
  /// The size of component at which a pass costs about twice what it does for commuting gates. See WindowPlanner.
  virtual double component_scale() const = 0;

  /// Changes the rule for later passes. Their tallies have other scales, so `dropped` starts again from zero.
  virtual void set_rule(const Rule& rule) {
    rule_ = rule;
    dropped_ = {};
  }
  const Rule& rule() const { return rule_; }
  const Dropped& dropped() const { return dropped_; }

  // Querying

  /// The exact sum of the RowShare of all rows. `state` holds the words of a SlotState, or is empty.
  virtual ExactSum total(std::span<const Word> state, double scale) = 0;
  /// Returns the stored value of each key, or zero if there is no such term or an earlier key is equal.
  virtual std::vector<double> look_up(const HostKeyIndex& keys) = 0;
  /// The number of rows that this rank has in each group. The last group is the current one.
  virtual std::vector<std::uint64_t> own_groups() const = 0;
  /// Shows the rows of a group, some at a time, in host memory and in no particular order.
  virtual void visit_group(std::size_t group, const RowVisitor& visit) const = 0;

  std::uint64_t own_size() const { return total_of(own_groups()); }
  void visit_rows(const RowVisitor& visit) const {
    for (std::size_t group = 0, groups = own_groups().size(); group < groups; ++group) visit_group(group, visit);
  }

  // Differentiating. These require a single group. What they return counts against `budget`, which must outlive it.

  /// Starts the way back of a gradient, by calling seed_adjoint for all rows.
  virtual void seed_adjoints(std::span<const Word> state) = 0;
  /// Copies words from the host to where the terms lie.
  virtual HeldWords hold(std::span<const Word> words, MemoryBudget& budget) const = 0;
  /// Copies this rank's rows. No other rank takes part.
  virtual SumCopy copy_out(MemoryBudget& budget) = 0;
  /// Loads a copy, which may have narrower keys. Requires an empty store.
  virtual void copy_in(const SumCopy& copy) = 0;
  virtual SavedAdjoints save_adjoints(MemoryBudget& budget) = 0;
  /// Gives each term the adjoint that was saved for its key, or 0.
  virtual void restore_adjoints(const AdjointTable& saved) = 0;

  // Merging by a symmetry. These require a single group of plain coefficients, and are called one after the other.

  /// Replaces each key by its representative, after which keys may repeat. The support then has all qubits.
  virtual void move_to_representatives(const SymmetryTable& table) = 0;
  /// Adds up the coefficients of equal keys in a FixedPointSum. It may leave rows of zero, for `drop_up_to` to remove.
  virtual void merge_equal_keys() = 0;

  // Selecting the largest terms

  /// Finds the priority that exactly `above` terms of all groups exceed. Requires `above < size()`. If `stride` is more
  /// than 1, the answer is estimated from one term in so many.
  virtual Priority find_priority(std::uint64_t above, std::span<const Word> tie_hash, std::uint64_t stride) = 0;
  /// Applies a PriorityCut to all groups, and returns what it dropped.
  virtual NormSums drop_up_to(Priority last_dropped, std::span<const Word> tie_hash, double scale) = 0;

  // Working with other ranks

  const Ranks& ranks() const { return Ranks::of(communicator_); }
  /// Lets an exchange move rows out and in. The port's memory counts against `budget`. Both the store and the budget
  /// must outlive it.
  virtual std::unique_ptr<RowPort> make_port(MemoryBudget& budget) = 0;
  /// Returns what this rank has sent since the last call.
  virtual ExchangeReport take_traffic() { return {}; }

 protected:
  /// Scales a number of terms down to a sample. The result is less than `sample` if `terms` is less than `size()`.
  std::uint64_t share_of_sample(std::uint64_t terms, std::uint64_t sample) const {
    if (sample == size()) return terms;
    const double share = static_cast<double>(terms) / static_cast<double>(size());
    return static_cast<std::uint64_t>(share * static_cast<double>(sample - 1));
  }

  void support_all_of(std::uint32_t slots) {
    for (std::uint32_t slot = 0; slot < slots; ++slot) support_[slot / 32] |= Word{3} << 2 * (slot % 32);
  }

  void add_to_support(const Word* key) {
    for (int w = 0; w < key_words(); ++w) support_[w] |= key[w];
  }

  Rule rule_;
  MemoryBudget budget_;
  bool differentiates_;
  bool yields_at_budget_;
  Communicator communicator_;
  std::vector<Word> support_ = {0};
  Dropped dropped_;
};

}  // namespace coset::detail
