#include <coset/simulation/store/host/bin_guides.hpp>
#include <coset/simulation/store/host/tuning.hpp>
#include <coset/simulation/store/host/vector_dispatch.hpp>

#include <algorithm>
#include <array>

namespace coset::detail {
namespace {

/// The slots of a rotation where they lie in `Count` places of the keys, or in any number if that is 0.
template <std::size_t Count>
class SlotReader {
 public:
  COSET_INLINE SlotReader(const BinArrays& arrays, std::span<const GuideSlot> slots)
      : guides_(arrays.guides.data()), keys_(arrays.keys.data()), words_(arrays.key_words), slots_(slots) {
    for (std::size_t i = 0; i < Count; ++i) places_[i] = {keys_ + slots[i].word, slots[i].shift};
  }

  COSET_INLINE TestedGuides tested(std::size_t entry) const {
    TestedGuides guides{guides_[entry], guides_[entry]};
    for_each_slot(entry, [&](const GuideSlot& slot, unsigned pauli) __attribute__((always_inline)) {
      guides = {guides.kept + slot.tested[pauli].kept, guides.passed + slot.tested[pauli].passed};
    });
    return guides;
  }

  COSET_INLINE Guide born(std::size_t entry) const {
    Guide guide = guides_[entry];
    for_each_slot(entry, [&](const GuideSlot& slot, unsigned pauli)
                             __attribute__((always_inline)) { guide += slot.born[pauli]; });
    return guide;
  }

 private:
  struct Place {
    const Word* first_word;
    Word shift;
  };

  template <class Visit>
  COSET_INLINE void for_each_slot(std::size_t entry, Visit&& visit) const {
    const std::size_t first = entry * words_;
    if constexpr (Count == 0) {
      for (const GuideSlot& slot : slots_) visit(slot, keys_[first + slot.word] >> slot.shift & 3);
    } else {
      for (std::size_t i = 0; i < Count; ++i) visit(slots_[i], places_[i].first_word[first] >> places_[i].shift & 3);
    }
  }

  const Guide* guides_;
  const Word* keys_;
  std::size_t words_;
  std::span<const GuideSlot> slots_;
  std::array<Place, Count> places_{};
};

template <class Kernel>
void with_slot_reader(const BinArrays& arrays, const BinProgram& program, std::size_t gate, Kernel&& kernel) {
  const std::span<const GuideSlot> slots = program.window.gates[gate].guide_slots;
  run_host_kernel(program.instructions, [&]() __attribute__((always_inline)) {
    if (slots.size() == 1) return kernel(SlotReader<1>(arrays, slots));
    if (slots.size() == 2) return kernel(SlotReader<2>(arrays, slots));
    kernel(SlotReader<0>(arrays, slots));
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
    with_slot_reader(arrays, program, gate, [&](const auto reader) __attribute__((always_inline)) {
      const Guide flip = mirrors ? guide_sign : 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t entry = pairs.first[first + i];
        const std::uint32_t other = entries[revived] = pairs.second[first + i];
        const TestedGuides guides = reader.tested(entry);
        const double own = held[entry];
        const double partner = held[other];
        revived += is_gone(partner) ? 1 : 0;
        batch.values[i] = held[entry] = turn.kept(own, partner);
        batch.values[count + i] = held[other] = turn.passed(own, partner);
        batch.kept[i] = guides.kept;
        batch.kept[count + i] = guides.passed ^ flip;
      }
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
    with_slot_reader(arrays, program, gate, [&](const auto reader) __attribute__((always_inline)) {
      const double cos = turn.cos;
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
