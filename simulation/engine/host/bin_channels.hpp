#pragma once

#include <coset/simulation/engine/host/bin_entries.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {

/// Applies channels to a bin.
template <class Format>
class BinChannels {
 public:
  COSET_INLINE explicit BinChannels(BinEntries<Format>& bin)
      : bin_(bin), arrays_(bin.arrays), tables_(bin.program.channels.tables()) {}

  COSET_INLINE void apply_noise(std::size_t channel) {
    const ChannelPlace place = tables_.noise[channel];
    const Truncation truncation = bin_.program.truncation;
    const std::size_t count = list_entries_with(bin_.program.window.noise[channel].read_bits);
    const std::uint32_t* const entries = arrays_.meetings.data() + 1;
    Coefficient* const coefficients = bin_.coefficients();
    const auto damp = [&](std::uint32_t entry, Factor factor) __attribute__((always_inline)) {
      const Coefficient damped = times(coefficients[entry], factor);
      coefficients[entry] = damped;
      if (!is_differential<Coefficient> && magnitude(damped) > truncation.cutoff) [[likely]] {
        return;
      }
      NormTally small;
      coefficients[entry] = truncation.cut(damped, small);
      bin_.dropped.small += small.sums();
      if (is_gone(coefficients[entry])) bin_.bury(entry);
    };
    if (bin_.program.window.noise[channel].is_uniform) {
      const Factor factor = tables_.factor(place, 1);
      for (std::size_t i = 0; i < count; ++i) damp(entries[i], factor);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const unsigned reading = read(place, entries[i]);
      if (reading != 0) damp(entries[i], tables_.factor(place, reading));
    }
  }

  /// Appends the terms that are born, without entering them into the planes. Returns false if they outgrow the room.
  COSET_INLINE bool apply_matrix(std::size_t gate) {
    const BinProgram::Gate& details = bin_.program.gates[gate];
    const MatrixGate& matrix = *details.matrix;
    const std::span<const Bit> reads(bin_.program.reads.data() + details.reads_begin,
                                     details.reads_end - details.reads_begin);
    const std::size_t leaders =
        gather_blocks(matrix, (matrix.movers & 1) != 0 ? list_live_entries() : list_entries_with(reads));
    for (std::size_t i = 0; i < leaders; ++i) {
      if (!bin_.make_room(matrix.size)) return false;
      mix_block(matrix, arrays_.second_list[i]);
    }
    return true;
  }

 private:
  using Coefficient = typename Format::Coefficient;

  COSET_INLINE unsigned read(const ChannelPlace& place, std::size_t entry) const {
    const Word* const key = bin_.key(entry);
    return tables_.read(place, [key](std::uint32_t w) { return key[w]; });
  }

  COSET_INLINE const Word* step(const MatrixGate& matrix, unsigned d) const {
    return bin_.program.steps.data() + std::size_t{matrix.first_step + d} * bin_.words();
  }
  COSET_INLINE Word step_hash(const MatrixGate& matrix, unsigned d) const {
    return bin_.program.step_hashes[matrix.first_step + d];
  }

  /// Lists as meetings the live entries that have one of some bits, and returns their number.
  COSET_INLINE std::size_t list_entries_with(std::span<const Bit> bits) {
    std::uint32_t* const first = arrays_.meetings.data() + 1;
    std::uint32_t* end = first;
    for (std::size_t block = 0; block < bin_.blocks(); ++block) {
      const Plane* const plane = bin_.planes(block);
      Plane any{};
      for (const Bit bit : bits) any.lanes |= plane[bit].lanes;
      any.lanes &= plane[bin_.alive_plane()].lanes;
      for (std::uint32_t lane = 0; lane < 4; ++lane) {
        const auto base = static_cast<std::uint32_t>(block * block_rows) + 64 * lane;
        end = list_bits_of(any.lanes[lane], end, [base](int bit) { return base + bit; });
      }
    }
    return end - first;
  }

  COSET_INLINE std::size_t list_live_entries() {
    std::size_t count = 0;
    bin_.for_each_live_entry([&](std::size_t entry) { arrays_.meetings[++count] = static_cast<std::uint32_t>(entry); });
    return count;
  }

  // While blocks are gathered, a meeting has its entry in `meetings`, and in `first_list` the next meeting of its
  // block. The leader's `pair_hashes` has the reading below the hash of the block.
  static constexpr Word reading_bits = 255;

  /// Links the meetings of each block, lists the leaders in `second_list`, and returns their number.
  COSET_INLINE std::size_t gather_blocks(const MatrixGate& matrix, std::size_t count) {
    if (count == 0) return 0;
    std::uint32_t* const meetings = arrays_.meetings.data();
    std::uint32_t* const next = arrays_.first_list.data();
    std::uint32_t* const slots = arrays_.slots.data();
    Word* const tags = arrays_.pair_hashes.data();
    const int shift = 64 - BinArrays::slot_bits(count);
    const std::size_t last_slot = ~Word{0} >> shift;
    std::fill_n(slots, last_slot + 1, 0);

    // Enters a meeting behind the leader of its block. If there is none, returns the slot for one.
    const auto join = [&](std::uint32_t meeting, unsigned reading) __attribute__((always_inline)) -> std::uint32_t* {
      const unsigned local = reading & 15;
      const Word linear =
          arrays_.hashes[meetings[meeting]] ^ step_hash(matrix, local ^ lowest_bit(matrix.blocks[local]));
      const Word hash = (linear ^ linear >> 32) * 0x9e3779b97f4a7c15 & ~reading_bits;
      tags[meeting] = hash | reading;
      for (std::size_t slot = hash >> shift;; slot = (slot + 1) & last_slot) {
        const std::uint32_t leader = slots[slot];
        if (leader == 0) return &slots[slot];
        const unsigned leading = tags[leader] & 15;
        if ((tags[leader] & ~reading_bits) != hash || matrix.blocks[leading] != matrix.blocks[local] ||
            !bin_.differ_by(meetings[leader], meetings[meeting], step(matrix, leading ^ local))) {
          continue;
        }
        next[meeting] = std::exchange(next[leader], meeting);
        return nullptr;
      }
    };

    std::size_t leaders = 0;
    std::uint32_t movers = 0;
    for (std::size_t i = 1; i <= count; ++i) {
      const unsigned reading = read(matrix.place, meetings[i]);
      if ((matrix.movers >> (reading & 15) & 1) == 0) continue;
      meetings[++movers] = meetings[i];
      if (std::uint32_t* const slot = join(movers, reading)) {
        arrays_.second_list[leaders++] = *slot = movers;
        next[movers] = 0;
      }
    }
    // Terms with the identity here do not move, but others may turn into them.
    if ((matrix.movers & 1) == 0 && matrix.blocks[0] != 1) {
      std::uint32_t spare = movers + 1;
      bin_.for_each_live_entry([&](std::size_t entry) __attribute__((always_inline)) {
        if ((read(matrix.place, entry) & 15) != 0) return;
        meetings[spare] = static_cast<std::uint32_t>(entry);
        if (join(spare, 0) == nullptr) ++spare;
      });
    }
    return leaders;
  }

  COSET_INLINE void mix_block(const MatrixGate& matrix, std::uint32_t leader) {
    Coefficient* const coefficients = bin_.coefficients();
    const std::size_t parent = arrays_.meetings[leader];
    const Word* const from = bin_.key(parent);
    const auto reading = static_cast<unsigned>(arrays_.pair_hashes[leader] & reading_bits);
    ChannelTables::Block<Coefficient> block;
    block.local = reading & 15;
    block.negated_steps = matrix.negated_steps(reading, has_odd_y(from, bin_.words()));
    block.present = 0;
    std::uint32_t entries[16];
    for (std::uint32_t meeting = leader; meeting != 0; meeting = arrays_.first_list[meeting]) {
      const unsigned local = arrays_.pair_hashes[meeting] & 15;
      entries[local] = arrays_.meetings[meeting];
      block.inputs[local] = coefficients[entries[local]];
      block.present |= 1U << local;
    }

    const Truncation truncation = bin_.program.truncation;
    Coefficient outputs[16] = {};
    tables_.mix(matrix, block, [&](unsigned local, const Coefficient& mixed) { outputs[local] = mixed; });
    NormTally small;
    unsigned live = 0;
    for (unsigned first = 0; first < matrix.size; first += 4) {
      for (unsigned i = 0; i < 4; ++i) outputs[first + i] = truncation.cut(outputs[first + i], small);
    }
    for (unsigned local = 0; local < matrix.size; ++local) live |= (is_gone(outputs[local]) ? 0U : 1U) << local;
    bin_.dropped.small += small.sums();

    for_each_bit(block.present, [&](int local) { coefficients[entries[local]] = outputs[local]; });
    for_each_bit(block.present & ~live, [&](int local) { bin_.bury(entries[local]); });
    for_each_bit(live & ~block.present, [&](int local) __attribute__((always_inline)) {
      const Word* const factor = step(matrix, local ^ block.local);
      Word* const to = bin_.key(bin_.entries);
      for (int w = 0; w < bin_.words(); ++w) to[w] = from[w] ^ factor[w];
      if (truncation.limits_weight() && bin_.drops_for_weight(to, outputs[local])) return;
      arrays_.hashes[bin_.entries] = arrays_.hashes[parent] ^ step_hash(matrix, local ^ block.local);
      coefficients[bin_.entries++] = outputs[local];
    });
  }

  BinEntries<Format>& bin_;
  BinArrays& arrays_;
  ChannelTables tables_;
};

}  // namespace coset::detail
