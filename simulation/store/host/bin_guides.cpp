#include <coset/simulation/store/host/bin_guides.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace coset::detail {
namespace {

/// Some products of a rotation, few enough to stay in the first cache.
struct Batch {
  static constexpr std::size_t most = 512;

  /// Calls `visit(position)` for each of the first `count` products whose bit in `passing` is `passes`.
  template <class Visit>
  COSET_INLINE void for_each(bool passes, std::size_t count, Visit&& visit) const {
    for (std::size_t first = 0; first < count; first += 64) {
      const Word valid = count - first < 64 ? ~(~Word{0} << (count - first)) : ~Word{0};
      for_each_bit((passes ? passing[first / 64] : ~passing[first / 64]) & valid,
                   [&](int bit) __attribute__((always_inline)) { visit(first + bit); });
    }
  }

  // The loops read 8 items past the end.
  alignas(64) double values[most + 8];
  alignas(64) Guide kept[most + 8];
  alignas(64) Guide passed[most + 8];
  Word passing[most / 64];
};

/// Fills `kept` and `passed` of a batch with the guides that a rotation tests the products of some entries with. `read`
/// is called with the position and the number of each entry, in the loop that first comes to them.
template <class Read>
COSET_INLINE void find_tested_guides(const BinArrays& arrays, const BinProgram& program, GuideLookup lookup,
                                     std::span<const std::uint32_t> entries, Batch& batch, const Read& read) {
  const WindowGuides& tables = *program.window.guides;
  const Word* const keys = arrays.keys.data();
  const Guide* const guides = arrays.guides.data();
  const std::size_t stride = arrays.key_words;
  // Lookups often read the same words of a key, so the last two that were listed are kept.
  alignas(64) Word words[2][Batch::most + 8];
  std::size_t listed[2] = {lookup.bit / 64, stride};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::size_t entry = entries[i];
    words[0][i] = keys[entry * stride + listed[0]];
    batch.kept[i] = guides[entry];
    read(i, entry);
  }
  const auto list = [&](std::size_t word, std::size_t also_needed) __attribute__((always_inline)) {
    const std::size_t place = listed[1] == word || (listed[0] != word && listed[0] == also_needed) ? 1 : 0;
    if (std::exchange(listed[place], word) != word) {
      for (std::size_t i = 0; i < entries.size(); ++i) words[place][i] = keys[entries[i] * stride + word];
    }
    return words[place];
  };
  for (const Guide* passed_from = batch.kept;; passed_from = batch.passed, lookup = tables.lookups[lookup.next]) {
    const Word* const own_words = list(lookup.bit / 64, lookup.other_bit / 64);
    const Word* const other_words = list(lookup.other_bit / 64, lookup.bit / 64);
    program.loops.look_up_guides(
        {lookup, &tables.tested_changes[lookup.first_entry], own_words, other_words, entries.size()}, passed_from,
        batch.kept, batch.passed);
    if (lookup.next == 0) return;
  }
}

}  // namespace

void find_guides(BinArrays& arrays, const BinProgram& program, std::size_t first, std::size_t end) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(arrays.keys.data() + first * arrays.key_words);
  const std::size_t key_bytes = sizeof(Word) * arrays.key_words;
  const std::size_t used_bytes = program.byte_guides.size() / 256;
  const Guide* const table = program.byte_guides.data();
  for (std::size_t entry = first; entry < end; ++entry, bytes += key_bytes) {
    Guide guide = 0;
#pragma GCC unroll 4
    for (std::size_t byte = 0; byte < used_bytes; ++byte) guide += table[256 * byte + bytes[byte]];
    arrays.guides[entry] = guide;
  }
}

GuidedOutcome turn_guided_pairs(BinArrays& arrays, const BinProgram& program, std::size_t gate, EntryPairs pairs,
                                bool mirrors) {
  GuidedOutcome outcome;
  const GuideLookup lookup = program.window.gates[gate].lookup;
  const Turn turn = program.gates[gate].turn.mirrored_if(mirrors);
  double* const held = arrays.coefficients.data();
  Word* const alive = arrays.alive.data();
  std::uint32_t* const entries = arrays.lists[0].data();
  Batch batch;  // NOLINT(*-member-init)
  for (std::size_t first = 0; first < pairs.size; first += Batch::most / 2) {
    const std::size_t count = std::min(Batch::most / 2, pairs.size - first);
    const std::uint32_t* const seconds = pairs.second + first;
    std::size_t revived = 0;
    find_tested_guides(arrays, program, lookup, {pairs.first + first, count}, batch,
                       [&](std::size_t i, std::size_t entry) {
                         const std::uint32_t other = entries[revived] = seconds[i];
                         const double own = held[entry];
                         const double partner = held[other];
                         revived += is_gone(partner) ? 1 : 0;
                         batch.values[i] = held[entry] = turn.kept(own, partner);
                         batch.values[count + i] = held[other] = turn.passed(own, partner);
                       });
    for (std::size_t i = 0; i < count; ++i) batch.kept[count + i] = batch.passed[i] + (mirrors ? guide_sign : 0);
    for (std::size_t i = 0; i < revived; ++i) alive[entries[i] / 64] |= Word{1} << entries[i] % 64;
    outcome.deaths -= revived;
    outcome.dropped += program.loops.cut_guided({batch.values, batch.kept, 2 * count}, 1, program.rule, batch.passing);
    batch.for_each(false, 2 * count, [&](std::size_t i) {
      const std::uint32_t entry = i < count ? pairs.first[first + i] : pairs.second[first + i - count];
      held[entry] = 0;
      alive[entry / 64] ^= Word{1} << entry % 64;
      ++outcome.deaths;
    });
  }
  return outcome;
}

GuidedOutcome turn_guided_lone(BinArrays& arrays, const BinProgram& program, std::size_t gate, EntrySet lone,
                               std::uint32_t* parents, double* passed) {
  GuidedOutcome outcome;
  const GuideLookup lookup = program.window.gates[gate].lookup;
  const Turn turn = program.gates[gate].turn;
  const BinLoops& loops = program.loops;
  double* const held = arrays.coefficients.data();
  Word* const alive = arrays.alive.data();
  loops.list(lone, arrays.lists[0].data());
  Batch batch;  // NOLINT(*-member-init)
  for (std::size_t first = 0; first < lone.members; first += Batch::most) {
    const std::size_t count = std::min(Batch::most, lone.members - first);
    const std::uint32_t* const entries = arrays.lists[0].data() + first;
    find_tested_guides(arrays, program, lookup, {entries, count}, batch, [=, &batch](std::size_t i, std::size_t entry) {
      held[entry] = rounded_product(turn.cos, batch.values[i] = held[entry]);
    });
    outcome.dropped += loops.cut_guided({batch.values, batch.passed, count}, turn.sin, program.rule, batch.passing);
    batch.for_each(true, count, [&](std::size_t i) {
      parents[outcome.births] = entries[i];
      passed[outcome.births++] = turn.passed_alone(batch.values[i]);
    });

    loops.compare_guided({batch.values, batch.kept, count}, turn.cos, program.rule, batch.passing);
    std::size_t deaths = 0;
    batch.for_each(false, count, [&](std::size_t i) {
      held[entries[i]] = 0;
      alive[entries[i] / 64] ^= Word{1} << entries[i] % 64;
      batch.values[deaths] = batch.values[i];
      batch.kept[deaths++] = batch.kept[i];
    });
    if (deaths == 0) continue;
    outcome.dropped += loops.cut_guided({batch.values, batch.kept, deaths}, turn.cos, program.rule, batch.passing);
    outcome.deaths += deaths;
  }
  return outcome;
}

void inherit_guides(BinArrays& arrays, const BinProgram& program, std::size_t gate, const std::uint32_t* parents,
                    std::size_t first, std::size_t end) {
  const GuideLookup lookup = program.window.gates[gate].lookup;
  Guide* const guides = arrays.guides.data();
  const WindowGuides& tables = *program.window.guides;
  const Word* const keys = arrays.keys.data();
  const std::size_t stride = arrays.key_words;
  for (std::size_t child = first; child < end; ++child) guides[child] = guides[parents[child - first]];
  for (GuideLookup next = lookup;; next = tables.lookups[next.next]) {
    const Guide* const changes = tables.born_changes.data();
    for (std::size_t child = first; child < end; ++child) {
      const Word* const key = keys + parents[child - first] * stride;
      guides[child] += changes[next.entry_of([key](std::uint32_t word) { return key[word]; })];
    }
    if (next.next == 0) return;
  }
}

}  // namespace coset::detail
