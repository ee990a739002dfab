// The second half of the sort method: turns sorted rows into the columns of the result.
#pragma once

#include <coset/algorithms/dispatch/run_reducer.hpp>
#include <coset/algorithms/tables/folds.hpp>
#include <coset/algorithms/tables/key_sort.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail::tables {

/// Stands in for an array that a reduction should neither read nor write, for its items, and for their operator.
struct Nothing {
  COSET_INLINE Nothing operator[](std::size_t /*index*/) const { return {}; }
  COSET_INLINE Nothing operator()(Nothing /*a*/, Nothing /*b*/) const { return {}; }
};

struct Positions {
  COSET_INLINE Word operator[](std::size_t position) const { return position; }
};

/// A job for reduce-by-key's kernels whose runs are already marked, so that they need no form for each type of key.
template <class Keys, class RunKeys, class Values, class RunValues, class Op>
struct MarkedRuns {
  const std::uint8_t* starts;
  Keys keys;
  RunKeys run_keys;
  Values values;
  RunValues run_values;
  std::size_t capacity;
  std::uint64_t* run_count;
  Op op;

  [[nodiscard]] COSET_INLINE bool starts_run(std::size_t row) const { return (starts[row / 8] >> (row % 8) & 1) != 0; }
};

/// Turns the number of runs into that of groups. The padding after the real rows forms one last run, which is no group.
struct CountGroups {
  RowSpan span;
  const std::uint64_t* runs;
  std::uint64_t* groups;

  COSET_INLINE void operator()(std::size_t /*index*/) const { *groups = *runs - (span.real() < span.all ? 1 : 0); }
};

/// Calls `write(group)` only for the groups that exist, whose number may be known on the device alone.
template <class Write>
struct ForGroups {
  const std::uint64_t* groups;
  Write write;

  COSET_INLINE void operator()(std::size_t group) const {
    if (group < *groups) write(group);
  }
};

/// Takes a key of word 0 from the sorted keys, and any other from its column.
struct WriteKey {
  const Word* firsts;
  SortedRows sorted;
  KeyField field;
  Cells source;
  const Word* codes_of_ranks;  ///< null unless `source` holds ranks
  Cells target;

  COSET_INLINE void operator()(std::size_t group) const {
    const Word first = firsts[group];
    const Word code = field.word != 0
                          ? source.code(sorted.payload[first])
                          : field.least + (sorted.keys.word(first) >> field.shift & low_bits<Word>(field.bits));
    target.set_code(group, codes_of_ranks != nullptr ? codes_of_ranks[code] : code);
  }
};

struct WriteCount {
  RowSpan span;
  const Word* firsts;
  const std::uint64_t* groups;
  Word* target;

  COSET_INLINE void operator()(std::size_t group) const {
    target[group] = (group + 1 < *groups ? firsts[group + 1] : span.real()) - firsts[group];
  }
};

template <class Fold>
struct WriteResult {
  Fold fold;
  const typename Fold::State* states;
  Cells target;

  COSET_INLINE void operator()(std::size_t group) const { target.set_word(group, fold.finish(states[group])); }
};

/// Where the sorted rows find their values: in `states` or `column` by row number, or with neither in the payload.
struct ValueSource {
  const Word* states = nullptr;
  Cells column = {};
};

template <class Fold>
struct GatherStates {
  using State = typename Fold::State;
  Fold fold;
  RowSpan span;
  const Word* payload;
  ValueSource source;
  State* states;

  COSET_INLINE void operator()(std::size_t position) const {
    const Word item = payload[position];
    if (position >= span.real()) {
      states[position] = fold.identity();
    } else if (source.states != nullptr) {
      states[position] = reinterpret_cast<const State*>(source.states)[item];
    } else {
      states[position] = fold.lift(source.column.data != nullptr ? source.column.word(item) : item);
    }
  }
};

template <class Space>
class GroupReduction {
 public:
  /// `state_words` is the size of the largest state.
  GroupReduction(Arena& arena, const Space& space, RowSpan span, std::size_t most_groups, int state_words)
      : space_(space),
        span_(span),
        capacity_(most_groups),
        runs_(arena.take<std::uint64_t>(1)),
        firsts_(arena.take<Word>(most_groups)),
        row_states_(arena.take<Word>(span.all * state_words)),
        group_states_(arena.take<Word>(most_groups * state_words)),
        scratch_(arena.take<std::byte>(layout_bytes<Runs<Mean::State>>(space, span.all))) {}

  /// Finds the first position of each group, and writes their number to `groups`. This comes before the rest.
  void find_groups(const SortedRows& sorted, std::uint64_t* groups) {
    groups_ = groups;
    reduce<Nothing>(MarkedRuns<Positions, Word*, Nothing, Nothing, Nothing>{
        sorted.starts, {}, firsts_, {}, {}, capacity_, runs_, {}});
    for_each_index(space_, "coset::group_by::count_groups", 1, CountGroups{span_, runs_, groups});
  }

  /// Writes at most this many groups from now on. The caller may have learnt their number, and have no room for more.
  void limit_to(std::size_t groups) { capacity_ = groups; }

  void write_key(const SortedRows& sorted, const KeyField& field, Cells source, const Word* codes_of_ranks,
                 Cells target) const {
    for_groups("coset::group_by::keys", WriteKey{firsts_, sorted, field, source, codes_of_ranks, target});
  }

  void write_count(Cells target) const {
    for_groups("coset::group_by::count", WriteCount{span_, firsts_, groups_, static_cast<Word*>(target.data)});
  }

  /// The state of a sum is its word, so sums need no step before or after the reduction.
  template <class Fold>
  void write_fold(Fold fold, const SortedRows& sorted, ValueSource source, Cells target) const {
    using State = typename Fold::State;
    constexpr bool is_sum = std::is_same_v<Fold, IntegerSum> || std::is_same_v<Fold, RealSum>;
    const bool is_ready = is_sum && source.states == nullptr && source.column.data == nullptr;
    auto* const row_states = reinterpret_cast<State*>(is_ready ? sorted.payload : row_states_);
    auto* const group_states = static_cast<State*>(is_sum ? target.data : group_states_);
    if (!is_ready) {
      for_each_index(space_, "coset::group_by::gather", span_.all,
                     GatherStates<Fold>{fold, span_, sorted.payload, source, row_states});
    }
    reduce<State>(MarkedRuns<Nothing, Nothing, const State*, State*, Fold>{
        sorted.starts, {}, {}, row_states, group_states, capacity_, runs_, fold});
    if constexpr (!is_sum) for_groups("coset::group_by::finish", WriteResult<Fold>{fold, group_states, target});
  }

 private:
  template <class State>
  using Runs = RunReducer<Space, State>;

  template <class State, class Job>
  void reduce(const Job& job) const {
    static_assert(sizeof(State) <= sizeof(Mean::State));
    Arena arena(scratch_);
    Runs<State>(arena, space_, span_.all).run(job);
  }

  template <class Write>
  void for_groups(const char* label, const Write& write) const {
    for_each_index(space_, label, capacity_, ForGroups<Write>{groups_, write});
  }

  Space space_;
  RowSpan span_;
  std::size_t capacity_;
  const std::uint64_t* groups_ = nullptr;
  std::uint64_t* runs_;
  Word* firsts_;
  Word* row_states_;
  Word* group_states_;
  std::byte* scratch_;
};

}  // namespace coset::detail::tables
