// How threads add to a Report that they share. `Ops` supplies the atomic operations `add` and `bit_or`.
#pragma once

#include <coset/simulation/store/tiled/tile_pass.hpp>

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
  for (int q = 0; q < pass.tables.quads; ++q) {
    const GateQuad met = met_gates<true>(pass.tables, format, q, [&](int w) { return key[w]; });
    std::uint32_t* const meetings = pass.report.counters->meetings + 128 * q;
    for_each_bit(met.low, [&](int bit) { Ops::add(meetings + bit, 1U); });
    for_each_bit(met.high, [&](int bit) { Ops::add(meetings + 64 + bit, 1U); });
  }
}

}  // namespace coset::detail
