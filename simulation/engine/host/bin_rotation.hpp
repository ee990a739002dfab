// A rotation is a few long loops over its meetings, with no branch that depends on the data.
#pragma once

#include <coset/simulation/engine/host/bin_entries.hpp>

#include <algorithm>

namespace coset::detail {

/// Applies rotations to a bin. A meeting is 2 entry + whether it sees the turn mirrored.
template <class Format>
class BinRotation {
 public:
  COSET_INLINE explicit BinRotation(BinEntries<Format>& bin) : bin_(bin), arrays_(bin.arrays) {}

  /// Appends the terms that are born, without entering them into the planes. Returns false if they outgrow the room.
  COSET_INLINE bool apply(std::size_t gate, std::uint64_t* slopes) {
    const BinProgram::Gate& details = bin_.program.gates[gate];
    const Word* const generator = bin_.program.generators.data() + gate * bin_.words();
    const std::size_t meetings = find_meetings(details);
    if (meetings == 0) return true;
    std::size_t pairs = pair_up<false>(meetings, details.hash, generator);
    if (!share_with_partners(pairs, generator)) {
      pairs = pair_up<true>(meetings, details.hash, generator);
      share_with_partners(pairs, generator);
    }
    if constexpr (is_differential<Coefficient>) slopes[gate] = slope_of(pairs);
    turn(meetings, details.turn);
    const std::size_t births = write_back(meetings);
    if (!bin_.make_room(births)) return false;
    give_birth(births, details.hash, generator);
    return true;
  }

 private:
  using Coefficient = typename Format::Coefficient;
  static constexpr std::size_t padding = BinArrays::padding;

  COSET_INLINE Coefficient* own_coefficients() const { return reinterpret_cast<Coefficient*>(arrays_.own.data()); }
  COSET_INLINE Coefficient* partner_coefficients() const {
    return reinterpret_cast<Coefficient*>(arrays_.partner.data());
  }

  COSET_INLINE std::size_t find_meetings(const BinProgram::Gate gate) {
    const Bit* const reads = bin_.program.reads.data();
    const std::size_t block_count = bin_.blocks();
    Plane* const meets = arrays_.meets.data();
    Plane* const negates = arrays_.negates.data();
    std::uint32_t* const busy = arrays_.first_list.data();  // runs of 64 entries with a meeting
    std::size_t busy_count = 0;
    const Word y_mask = gate.flips_y_parity ? ~Word{0} : 0;
    const Plane* plane = bin_.planes(0);
    for (std::size_t block = 0; block < block_count; ++block, plane += bin_.alive_plane() + 1) {
      Plane odd{};
      std::uint32_t read = gate.reads_begin;
      for (; read < gate.x_reads_end; ++read) odd.lanes ^= plane[reads[read]].lanes;
      negates[block].lanes = odd.lanes ^ (plane[bin_.y_plane()].lanes & y_mask);
      for (; read < gate.reads_end; ++read) odd.lanes ^= plane[reads[read]].lanes;
      meets[block].lanes = odd.lanes & plane[bin_.alive_plane()].lanes;
    }
    const auto* const meet_words = reinterpret_cast<const Word*>(meets);
    const auto* const negate_words = reinterpret_cast<const Word*>(negates);
    for (std::uint32_t run = 0; run < 4 * block_count; ++run) {
      busy[busy_count] = run;
      busy_count += meet_words[run] != 0 ? 1 : 0;
    }

    std::uint32_t* const first = arrays_.meetings.data() + 1;
    std::uint32_t* end = first;
    for (std::size_t i = 0; i < busy_count; ++i) {
      const std::uint32_t run = busy[i];
      const Word negated = negate_words[run];
      end = list_bits_of(meet_words[run], end, [run, negated](int bit) {
        return 128 * run + 2 * bit + static_cast<std::uint32_t>(negated >> (bit & 63) & 1);
      });
    }
    return end - first;
  }

  COSET_INLINE bool are_partners(std::uint32_t meeting, std::uint32_t other, const Word* generator) const {
    return bin_.differ_by(arrays_.meetings[meeting] / 2, arrays_.meetings[other] / 2, generator);
  }

  /// Lists the pairs of partners among the meetings, and returns their number. Partners see opposite signs, so the hash
  /// of the one that sees a plus names the pair. Unless it `ComparesKeys`, a pair may be false.
  template <bool ComparesKeys>
  COSET_INLINE std::size_t pair_up(std::size_t count, Word generator_hash, const Word* generator) {
    const std::uint32_t* const meetings = arrays_.meetings.data();
    const Word* const hashes = arrays_.hashes.data();
    const Coefficient* const held = bin_.coefficients();
    Word* const pair_hashes = arrays_.pair_hashes.data();
    Coefficient* const own = own_coefficients();
    std::uint32_t* const slots = arrays_.slots.data();
    std::uint32_t* const later = arrays_.first_list.data();
    std::uint32_t* const earlier = arrays_.second_list.data();
    const int shift = 64 - BinArrays::slot_bits(count);
    const std::size_t last_slot = ~Word{0} >> shift;
    std::fill_n(slots, last_slot + 1, 0);
    std::fill_n(partner_coefficients() + 1, count + padding, Coefficient{});
    std::fill_n(own + 1 + count, padding, Coefficient{});

    std::size_t pairs = 0;
    for (std::uint32_t meeting = 1; meeting <= count; ++meeting) {
      const std::uint32_t entry = meetings[meeting] / 2;
      const Word hash = hashes[entry] ^ (generator_hash & (0 - Word{meetings[meeting] & 1}));
      own[meeting] = held[entry];
      pair_hashes[meeting] = pair_hashes[0] = hash;  // an empty slot holds 0, and ends the search as a match does
      std::size_t slot = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> shift;
      std::uint32_t found = slots[slot];
      while (pair_hashes[found] != hash || (ComparesKeys && found != 0 && !are_partners(meeting, found, generator)))
          [[unlikely]] {
        slot = (slot + 1) & last_slot;
        found = slots[slot];
      }
      slots[slot] = meeting;
      later[pairs] = meeting;
      earlier[pairs] = found;
      pairs += found != 0 ? 1 : 0;
    }
    return pairs;
  }

  /// Gives each side of each pair the other's coefficient. Returns whether all pairs are true.
  COSET_INLINE bool share_with_partners(std::size_t pairs, const Word* generator) {
    const std::uint32_t* const later = arrays_.first_list.data();
    const std::uint32_t* const earlier = arrays_.second_list.data();
    const Coefficient* const own = own_coefficients();
    Coefficient* const partner = partner_coefficients();
    bool all_true = true;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      partner[later[pair]] = own[earlier[pair]];
      partner[earlier[pair]] = own[later[pair]];
      if (Format::fixed_words != 1) all_true &= are_partners(later[pair], earlier[pair], generator);
    }
    return all_true;
  }

  COSET_INLINE std::uint64_t slope_of(std::size_t pairs) const {
    std::uint64_t slope = 0;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const std::uint32_t meeting = arrays_.first_list[pair];
      slope += slope_share(own_coefficients()[meeting], partner_coefficients()[meeting],
                           (arrays_.meetings[meeting] & 1) != 0, bin_.program.truncation.slope_scale);
    }
    return slope;
  }

  /// Replaces `own` by the new coefficient, and `partner` by that of the partner if it is born now.
  COSET_INLINE void turn(std::size_t count, const Turn rotation) {
    const std::uint32_t* __restrict__ const meetings = arrays_.meetings.data() + 1;
    Coefficient* __restrict__ const own = own_coefficients() + 1;
    Coefficient* __restrict__ const partner = partner_coefficients() + 1;
    const Truncation truncation = bin_.program.truncation;
    const std::size_t padded = divide_up(count, padding) * padding;
    for (std::size_t first = 0; first < padded; first += NormTally::capacity / 2) {
      NormTally small;
      const std::size_t end = std::min<std::size_t>(padded, first + NormTally::capacity / 2);
      for (std::size_t i = first; i < end; ++i) {
        const Turn seen = rotation.mirrored_if((meetings[i] & 1) != 0);
        const Coefficient passed = seen.passed(own[i], partner[i]);
        own[i] = truncation.cut(seen.kept(own[i], partner[i]), small);
        partner[i] = truncation.cut(is_gone(partner[i]) ? passed : Coefficient{}, small);
      }
      bin_.dropped.small += small.sums();
    }
  }

  /// Stores the new coefficients, buries the dead, and lists the meetings that give birth. Returns their number.
  COSET_INLINE std::size_t write_back(std::size_t count) {
    const std::uint32_t* const meetings = arrays_.meetings.data();
    const Coefficient* const own = own_coefficients();
    const Coefficient* const born = partner_coefficients();
    Coefficient* const held = bin_.coefficients();
    std::uint32_t* const parents = arrays_.first_list.data();
    std::uint32_t* const dead = arrays_.second_list.data();
    std::size_t births = 0;
    std::size_t deaths = 0;
    for (std::uint32_t meeting = 1; meeting <= count; ++meeting) {
      const std::uint32_t entry = meetings[meeting] / 2;
      held[entry] = own[meeting];
      dead[deaths] = entry;
      deaths += is_gone(own[meeting]) ? 1 : 0;
      parents[births] = meeting;
      births += is_gone(born[meeting]) ? 0 : 1;
    }
    for (std::size_t i = 0; i < deaths; ++i) bin_.bury(dead[i]);
    return births;
  }

  COSET_INLINE void give_birth(std::size_t births, Word generator_hash, const Word* __restrict__ generator) {
    const std::uint32_t* const meetings = arrays_.meetings.data();
    const std::uint32_t* const parents = arrays_.first_list.data();
    const Coefficient* const born = partner_coefficients();
    Coefficient* const held = bin_.coefficients();
    Word* const hashes = arrays_.hashes.data();
    Word* const keys = bin_.key(0);
    const Truncation truncation = bin_.program.truncation;
    std::size_t child = bin_.entries;
    for (std::size_t i = 0; i < births; ++i) {
      const std::size_t parent = meetings[parents[i]] / 2;
      const Word* __restrict__ const from = keys + parent * bin_.words();
      Word* __restrict__ const to = keys + child * bin_.words();
      for (int w = 0; w < bin_.words(); ++w) to[w] = from[w] ^ generator[w];
      if (truncation.limits_weight() && bin_.drops_for_weight(to, born[parents[i]])) continue;
      hashes[child] = hashes[parent] ^ generator_hash;
      held[child++] = born[parents[i]];
    }
    bin_.entries = child;
  }

  BinEntries<Format>& bin_;
  BinArrays& arrays_;
};

}  // namespace coset::detail
