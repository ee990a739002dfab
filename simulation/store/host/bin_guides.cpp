#include <coset/simulation/store/host/bin_guides.hpp>
#include <coset/simulation/store/host/vector_dispatch.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

/// Finds the guides of a rotation that acts on `Slots` slots, or on any number if that is 0.
template <int Slots>
class SlotReader {
 public:
  COSET_INLINE SlotReader(const BinArrays& arrays, const GuideTables& tables, GuideLookup lookup)
      : guides_(arrays.guides.data()),
        keys_(arrays.keys.data()),
        words_(arrays.key_words),
        tables_(tables),
        lookup_(lookup),
        first_tested_(tables.tested_changes + lookup.first_entry),
        one_(place_of(lookup.bit)),
        other_(place_of(lookup.other_bit)) {}

  COSET_INLINE TestedGuides tested(std::size_t entry) const {
    if constexpr (Slots == 0) return tables_.tested(guides_[entry], lookup_, key_words(entry));
    const TestedGuides change = first_tested_[paulis(entry)];
    return {guides_[entry] + change.kept, guides_[entry] + change.passed};
  }

  COSET_INLINE Guide born(std::size_t entry) const {
    if constexpr (Slots == 0) return tables_.born(guides_[entry], lookup_, key_words(entry));
    return guides_[entry] + tables_.born_changes[lookup_.first_entry + paulis(entry)];
  }

 private:
  struct Place {
    const Word* first_word;
    Word shift;
  };

  COSET_INLINE Place place_of(Bit bit) const { return {keys_ + bit / 64, bit % 64}; }
  COSET_INLINE auto key_words(std::size_t entry) const {
    return [key = keys_ + entry * words_](std::uint32_t w) { return key[w]; };
  }
  COSET_INLINE Word paulis(std::size_t entry) const {
    const auto pauli_at = [&](Place place) { return place.first_word[entry * words_] >> place.shift & 3; };
    return pauli_at(one_) + (Slots == 2 ? 4 * pauli_at(other_) : 0);
  }

  const Guide* guides_;
  const Word* keys_;
  std::size_t words_;
  GuideTables tables_;
  GuideLookup lookup_;
  const TestedGuides* first_tested_;
  Place one_;
  Place other_;
};

template <class Kernel>
void with_slot_reader(const BinArrays& arrays, const BinProgram& program, std::size_t gate, const Kernel& given) {
  const GuideTables tables = program.window.guides->tables();
  const GuideLookup lookup = program.window.gates[gate].lookup;
  run_host_kernel(program.instructions, [&]() __attribute__((always_inline)) {
    // What a local copy has captured can stay in registers, since no store can change it.
    const Kernel kernel = given;
    if (lookup.next != 0) return kernel(SlotReader<0>(arrays, tables, lookup));
    if (lookup.other_bit == lookup.bit) return kernel(SlotReader<1>(arrays, tables, lookup));
    kernel(SlotReader<2>(arrays, tables, lookup));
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
  const Turn turn = program.gates[gate].turn.mirrored_if(mirrors);
  double* const held = arrays.coefficients.data();
  Word* const alive = arrays.alive.data();
  std::uint32_t* const entries = arrays.lists[0].data();
  Batch batch;  // NOLINT(*-member-init)
  for (std::size_t first = 0; first < pairs.size; first += Batch::most / 2) {
    const std::size_t count = std::min(Batch::most / 2, pairs.size - first);
    std::size_t revived = 0;
    with_slot_reader(arrays, program, gate, [=, &batch, &revived](const auto reader) __attribute__((always_inline)) {
      const Guide flip = mirrors ? guide_sign : 0;
      std::size_t dead = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t entry = pairs.first[first + i];
        const std::uint32_t other = entries[dead] = pairs.second[first + i];
        const TestedGuides guides = reader.tested(entry);
        const double own = held[entry];
        const double partner = held[other];
        dead += is_gone(partner) ? 1 : 0;
        batch.values[i] = held[entry] = turn.kept(own, partner);
        batch.values[count + i] = held[other] = turn.passed(own, partner);
        batch.kept[i] = guides.kept;
        batch.kept[count + i] = guides.passed ^ flip;
      }
      revived = dead;
    });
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
  const Turn turn = program.gates[gate].turn;
  const BinLoops& loops = program.loops;
  double* const held = arrays.coefficients.data();
  Word* const alive = arrays.alive.data();
  loops.list(lone, arrays.lists[0].data());
  Batch batch;  // NOLINT(*-member-init)
  for (std::size_t first = 0; first < lone.members; first += Batch::most) {
    const std::size_t count = std::min(Batch::most, lone.members - first);
    const std::uint32_t* const entries = arrays.lists[0].data() + first;
    with_slot_reader(arrays, program, gate,
                     [=, &batch, cos = turn.cos](const auto reader) __attribute__((always_inline)) {
#pragma GCC unroll 2
                       for (std::size_t i = 0; i < count; ++i) {
                         const std::size_t entry = entries[i];
                         const TestedGuides guides = reader.tested(entry);
                         held[entry] = rounded_product(cos, batch.values[i] = held[entry]);
                         batch.kept[i] = guides.kept;
                         batch.passed[i] = guides.passed;
                       }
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
  Guide* const guides = arrays.guides.data();
  with_slot_reader(arrays, program, gate, [=](const auto reader) __attribute__((always_inline)) {
    for (std::size_t child = first; child < end; ++child) guides[child] = reader.born(parents[child - first]);
  });
}

}  // namespace coset::detail
