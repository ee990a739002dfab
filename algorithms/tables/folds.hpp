// The arithmetic of the aggregates, which every method and back end shares. Needs no Kokkos.
//
// A fold has a State, and
//   identity()      the state of no rows, which changes no other state
//   lift(word)      the state of one row
//   fold(a, b)      the state of the rows of both
//   finish(state)   the word of the result
#pragma once

#include <coset/algorithms/aggregate.hpp>
#include <coset/algorithms/tables/cells.hpp>

#include <cmath>
#include <cstdint>

namespace coset::detail::tables {

/// An aggregate, with its column looked up.
struct Measure {
  Statistic statistic = Statistic::count;
  Cells values = {};

  [[nodiscard]] COSET_INLINE bool counts() const { return statistic == Statistic::count; }
};

/// The number in `word` as a double. `kind` is the widened type of the column.
COSET_INLINE double real_of(ColumnType kind, Word word) {
  if (kind == ColumnType::float64) return bit_cast<double>(word);
  return kind == ColumnType::int64 ? static_cast<double>(static_cast<std::int64_t>(word)) : static_cast<double>(word);
}

/// Sums modulo 2^64, for both signs. A count is the sum of ones.
struct IntegerSum {
  using State = Word;

  COSET_INLINE static State identity() { return 0; }
  COSET_INLINE static State lift(Word word) { return word; }
  COSET_INLINE State operator()(State a, State b) const { return a + b; }
  COSET_INLINE static Word finish(State state) { return state; }
};

struct RealSum {
  using State = double;

  COSET_INLINE static State identity() { return -0.0; }
  COSET_INLINE static State lift(Word word) { return bit_cast<double>(word); }
  COSET_INLINE State operator()(State a, State b) const { return a + b; }
  COSET_INLINE static Word finish(State state) { return word_of(state); }
};

/// Min and max, as the greatest of unsigned ranks. A NaN outranks every number, and -0.0 is less than +0.0.
struct Extreme {
  using State = Word;
  ColumnType kind;
  Word flip;  ///< all ones for min

  COSET_INLINE static State identity() { return 0; }

  [[nodiscard]] COSET_INLINE State lift(Word word) const {
    if (kind != ColumnType::float64) return word ^ flip ^ (kind == ColumnType::int64 ? top_bit : 0);
    if ((word & ~top_bit) > infinity_word) return ~Word{0};
    return ((word & top_bit) != 0 ? ~word : word ^ top_bit) ^ flip;
  }

  COSET_INLINE State operator()(State a, State b) const { return a < b ? b : a; }

  [[nodiscard]] COSET_INLINE Word finish(State state) const {
    if (kind != ColumnType::float64) return lift(state);
    return word_of(item_of_code<double>(state ^ flip));
  }
};

struct Mean {
  struct State {
    double sum;
    std::uint64_t rows;
  };
  ColumnType kind;

  COSET_INLINE static State identity() { return {-0.0, 0}; }
  [[nodiscard]] COSET_INLINE State lift(Word word) const { return {real_of(kind, word), 1}; }
  COSET_INLINE State operator()(State a, State b) const { return {a.sum + b.sum, a.rows + b.rows}; }
  COSET_INLINE static Word finish(State state) { return word_of(state.sum / static_cast<double>(state.rows)); }
};

struct LogSumExp {
  /// The largest term's own 1 is kept out of `others`, where it would swamp small terms.
  struct State {
    double largest;
    double others;  ///< the sum of exp(x - largest) over the other rows
  };
  ColumnType kind;

  COSET_INLINE static State identity() { return {-item_of_word<double>(infinity_word), 0}; }
  [[nodiscard]] COSET_INLINE State lift(Word word) const { return {real_of(kind, word), 0}; }

  COSET_INLINE State operator()(State a, State b) const {
    const bool b_leads = b.largest > a.largest || std::isnan(b.largest);
    const State lead = b_leads ? b : a;
    const State rest = b_leads ? a : b;
    const double gap = rest.largest - lead.largest;
    if (std::isnan(gap)) return lead;  // a NaN, or two equal infinities
    return {lead.largest, lead.others + ((1 + rest.others) * ::exp(gap))};
  }

  COSET_INLINE static Word finish(State state) { return word_of(state.largest + ::log1p(state.others)); }
};

/// Calls `visit(fold)`.
COSET_DETAIL_CALLS_EITHER_SIDE
template <class Visit>
COSET_INLINE auto with_fold(const Measure& measure, const Visit& visit) {
  const ColumnType kind = widened(measure.values.type);
  const Statistic statistic = measure.statistic;
  if (statistic == Statistic::sum && kind == ColumnType::float64) return visit(RealSum());
  if (statistic == Statistic::sum || statistic == Statistic::count) return visit(IntegerSum());
  if (statistic == Statistic::mean) return visit(Mean{kind});
  if (statistic == Statistic::logsumexp) return visit(LogSumExp{kind});
  return visit(Extreme{kind, statistic == Statistic::min ? ~Word{0} : 0});
}

/// The size of a measure's state, in words.
COSET_INLINE int state_words(const Measure& measure) {
  return with_fold(measure, [](auto fold) { return static_cast<int>(sizeof fold.identity()) / 8; });
}

inline constexpr int max_state_words = 2;

}  // namespace coset::detail::tables
