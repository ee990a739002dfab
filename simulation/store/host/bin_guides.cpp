#include <coset/simulation/store/host/bin_guides.hpp>
#include <coset/simulation/store/host/vector_dispatch.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

/// Makes one GuideLookup, of `Slots` slots, for the entries of a bin.
template <int Slots>
class SlotReader {
 public:
  COSET_INLINE SlotReader(const BinArrays& arrays, const WindowGuides& guides, GuideLookup lookup)
      : words_(arrays.key_words),
        tested_(&guides.tested_changes[lookup.first_entry]),
        born_(&guides.born_changes[lookup.first_entry]),
        one_{&arrays.keys[lookup.bit / 64], lookup.bit % 64},
        other_{&arrays.keys[lookup.other_bit / 64], lookup.other_bit % 64} {}

  COSET_INLINE TestedGuides tested_change(std::size_t entry) const { return tested_[paulis(entry)]; }
  COSET_INLINE Guide born_change(std::size_t entry) const { return born_[paulis(entry)]; }

 private:
  struct Place {
    const Word* first_word;
    Word shift;
  };

  COSET_INLINE Word paulis(std::size_t entry) const {
    const auto pauli_at = [&](Place place) { return place.first_word[entry * words_] >> place.shift & 3; };
    return pauli_at(one_) + (Slots == 2 ? 4 * pauli_at(other_) : 0);
  }

  std::size_t words_;
  const TestedGuides* tested_;
  const Guide* born_;
  Place one_;
  Place other_;
};

template <class Kernel>
void with_slot_reader(const BinArrays& arrays, const BinProgram& program, GuideLookup lookup, const Kernel& given) {
  run_host_kernel(program.instructions, [&]() __attribute__((always_inline)) {
    // What a local copy has captured can stay in registers, since no store can change it.
    const Kernel kernel = given;
    if (lookup.other_bit == lookup.bit) return kernel(SlotReader<1>(arrays, *program.window.guides, lookup));
    kernel(SlotReader<2>(arrays, *program.window.guides, lookup));
  });
}

/// Calls `with_slot_reader` for each lookup of a rotation after its first.
template <class Kernel>
void with_further_readers(const BinArrays& arrays, const BinProgram& program, GuideLookup lookup,
                          const Kernel& kernel) {
  while (lookup.next != 0) {
    lookup = program.window.guides->lookups[lookup.next];
    with_slot_reader(arrays, program, lookup, kernel);
  }
}

/// Adds the further lookups of a rotation to the guides that `count` entries are tested with.
void add_further_changes(const BinArrays& arrays, const BinProgram& program, GuideLookup first,
                         const std::uint32_t* entries, std::size_t count, Guide* kept, Guide* passed) {
  with_further_readers(arrays, program, first, [=](const auto reader) __attribute__((always_inline)) {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < count; ++i) {
      const TestedGuides change = reader.tested_change(entries[i]);
      kept[i] += change.kept;
      passed[i] += change.passed;
    }
  });
}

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
  const Guide* const guides = arrays.guides.data();
  const Turn turn = program.gates[gate].turn.mirrored_if(mirrors);
  double* const held = arrays.coefficients.data();
  Word* const alive = arrays.alive.data();
  std::uint32_t* const entries = arrays.lists[0].data();
  Batch batch;  // NOLINT(*-member-init)
  for (std::size_t first = 0; first < pairs.size; first += Batch::most / 2) {
    const std::size_t count = std::min(Batch::most / 2, pairs.size - first);
    std::size_t revived = 0;
    with_slot_reader(arrays, program, lookup, [=, &batch, &revived](const auto reader) __attribute__((always_inline)) {
      const Guide flip = mirrors ? guide_sign : 0;
      std::size_t dead = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t entry = pairs.first[first + i];
        const std::uint32_t other = entries[dead] = pairs.second[first + i];
        const TestedGuides change = reader.tested_change(entry);
        const double own = held[entry];
        const double partner = held[other];
        dead += is_gone(partner) ? 1 : 0;
        batch.values[i] = held[entry] = turn.kept(own, partner);
        batch.values[count + i] = held[other] = turn.passed(own, partner);
        batch.kept[i] = guides[entry] + change.kept;
        batch.kept[count + i] = guides[entry] + change.passed + flip;
      }
      revived = dead;
    });
    add_further_changes(arrays, program, lookup, pairs.first + first, count, batch.kept, batch.kept + count);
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
  const Guide* const guides = arrays.guides.data();
  const Turn turn = program.gates[gate].turn;
  const BinLoops& loops = program.loops;
  double* const held = arrays.coefficients.data();
  Word* const alive = arrays.alive.data();
  loops.list(lone, arrays.lists[0].data());
  Batch batch;  // NOLINT(*-member-init)
  for (std::size_t first = 0; first < lone.members; first += Batch::most) {
    const std::size_t count = std::min(Batch::most, lone.members - first);
    const std::uint32_t* const entries = arrays.lists[0].data() + first;
    with_slot_reader(arrays, program, lookup,
                     [=, &batch, cos = turn.cos](const auto reader) __attribute__((always_inline)) {
#pragma GCC unroll 2
                       for (std::size_t i = 0; i < count; ++i) {
                         const std::size_t entry = entries[i];
                         const TestedGuides change = reader.tested_change(entry);
                         held[entry] = rounded_product(cos, batch.values[i] = held[entry]);
                         batch.kept[i] = guides[entry] + change.kept;
                         batch.passed[i] = guides[entry] + change.passed;
                       }
                     });
    add_further_changes(arrays, program, lookup, entries, count, batch.kept, batch.passed);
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
  for (std::size_t child = first; child < end; ++child) guides[child] = guides[parents[child - first]];
  const auto add_change = [=](const auto reader) __attribute__((always_inline)) {
    for (std::size_t child = first; child < end; ++child) guides[child] += reader.born_change(parents[child - first]);
  };
  with_slot_reader(arrays, program, lookup, add_change);
  with_further_readers(arrays, program, lookup, add_change);
}

}  // namespace coset::detail
