// How threads add to a Report that they share. `Ops` supplies the atomic operations `add` and `bit_or`.
#pragma once

#include <coset/simulation/engine/tiled/tile_pass.hpp>

namespace coset::detail {

template <class Ops>
COSET_INLINE void add_atomically(NormSums& total, const NormSums& part) {
  const auto add = [](FixedPoint& to, FixedPoint amount) {
    if (amount.low != 0 && Ops::add(&to.low, amount.low) + amount.low < amount.low) ++amount.high;
    if (amount.high != 0) Ops::add(&to.high, amount.high);
  };
  add(total.magnitudes, part.magnitudes);
  add(total.squares, part.squares);
}

template <class Ops>
COSET_INLINE void add_to_support(Word* support, int w, Word word) {
  if ((word & ~support[w]) != 0) Ops::bit_or(&support[w], word);
}

/// Counts the gates that row `index` of a pass meets.
template <class Ops, class Format>
COSET_INLINE void count_meetings(const TilePass& pass, Format format, std::uint32_t index) {
  const Word* const key = pass.table.row(pass.first_row + index, format.row_words());
  MetGates<true> met;
  for (int w = 0; w < format.key_words(); ++w) met.add_word(pass.tables, w, key[w]);
  COSET_UNROLL
  for (int w = 0; w < 2 * most_gate_quads; ++w) {
    for_each_bit(met.words[w], [&](int bit) { Ops::add(&pass.report.counters->meetings[64 * w + bit], 1U); });
  }
}

}  // namespace coset::detail
