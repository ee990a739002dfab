// A rotation is a few long loops, with hardly a branch that depends on the data.
//
// Partners see opposite signs, so only the entries that see the rarer sign look for theirs. Pairs are turned, and the
// entries that are left only shrink, or give birth if they are large enough.
#pragma once

#include <coset/simulation/store/host/bin_scaling.hpp>

#include <algorithm>

namespace coset::detail {

/// Applies one rotation to a bin.
template <class Format>
class BinRotation {
 public:
  COSET_INLINE BinRotation(BinEntries<Format>& bin, std::size_t gate)
      : bin_(bin),
        arrays_(bin.arrays),
        loops_(bin.program.loops),
        number_(gate),
        gate_(bin.program.gates[gate]),
        generator_(bin.program.generators.data() + gate * bin.words()),
        read_from_here_(bin.program.read_from_gate(gate)) {}

  /// Appends the terms that are born, without marking them alive. Returns false if they outgrow the room. With
  /// Differentials, it adds to `slope`.
  COSET_INLINE bool apply(std::uint64_t* slope) {
    EntrySet lone = find_meetings();
    if (lone.members == 0) return true;
    bin_.dropped.meetings += lone.members;
    if (const EntryPairs pairs = confirm(find_partners(lone.members)); pairs.size > 0) {
      turn_pairs(pairs, slope);
      lone = meetings_outside(pairs);
      if (lone.members == 0) return true;
    }
    const std::size_t births = turn_all_lone(lone, slope);
    if (!bin_.make_room(births)) return false;
    give_birth(births);
    return true;
  }

 private:
  using Coefficient = typename Format::Coefficient;

  COSET_INLINE std::uint32_t* list(int which) const { return arrays_.lists[which].data(); }
  COSET_INLINE Coefficient* values(int which) const {
    return reinterpret_cast<Coefficient*>(arrays_.values[which].data());
  }

  // Where one step leaves its results for the next.
  COSET_INLINE std::uint32_t* finders() const { return list(2); }
  COSET_INLINE std::uint32_t* found() const { return list(3); }
  COSET_INLINE std::uint32_t* parents() const { return list(1); }
  COSET_INLINE Coefficient* born() const { return values(1); }

  /// Also fills the planes `meets` and `mirrors`.
  COSET_INLINE EntrySet find_meetings() {
    constexpr std::size_t together = 4;
    const Plane* const planes = bin_.key_planes(read_from_here_);
    const std::size_t stride = bin_.plane_blocks();
    const Bit* const reads = bin_.program.reads.data();
    const Plane* const odd_y = bin_.by_blocks(arrays_.odd_y);
    const Plane* const alive = bin_.by_blocks(arrays_.alive);
    Plane* const meets = bin_.by_blocks(arrays_.meets);
    Plane* const mirrors = bin_.by_blocks(arrays_.mirrors);
    const Word y_mask = gate_.flips_y_parity ? ~Word{0} : 0;
    for (std::size_t block = 0, end = bin_.blocks(); block < end; block += together) {
      Plane::Lanes odd[together] = {};
      const auto read = [&](std::uint32_t at, std::uint32_t last) __attribute__((always_inline)) {
        for (; at < last; ++at) {
          for (std::size_t i = 0; i < together; ++i) odd[i] ^= planes[reads[at] * stride + block + i].lanes;
        }
      };
      read(gate_.reads_begin, gate_.x_reads_end);
      for (std::size_t i = 0; i < together; ++i) mirrors[block + i].lanes = odd[i] ^ (odd_y[block + i].lanes & y_mask);
      read(gate_.x_reads_end, gate_.reads_end);
      for (std::size_t i = 0; i < together; ++i) meets[block + i].lanes = odd[i] & alive[block + i].lanes;
    }
    return bin_.live_entries_in(arrays_.meets.data());
  }

  /// Lists pairs that are likely to be partners, and returns their number. The second of a pair may be dead.
  COSET_INLINE std::size_t find_partners(std::size_t meetings) {
    const auto side = [&](bool mirrors) {
      return loops_.select({arrays_.meets.data(), arrays_.mirrors.data(), mirrors, bin_.runs()}, arrays_.set(1));
    };
    EntrySet seekers = side(true);
    if (seekers.members == 0 || seekers.members == meetings) return 0;
    finders_mirror_ = 2 * seekers.members <= meetings + meetings / 8;
    if (!finders_mirror_) seekers = side(false);

    const PartnerSearch search{bin_.table(), arrays_.hashes.data(), gate_.hash, list(0), list(1), finders(), found()};
    const bool few_find = bin_.finders * host_tuning::seekers_per_finder_to_narrow < bin_.seekers;
    bin_.seekers += seekers.members;
    if (few_find) loops_.narrow(search, seekers);
    loops_.list(seekers, search.seekers);
    const std::size_t candidates = loops_.search(search, seekers.members);
    bin_.finders += candidates;
    return candidates;
  }

  /// The true pairs among the candidates.
  COSET_INLINE EntryPairs confirm(std::size_t candidates) {
    EntryPairs pairs{finders(), found(), candidates};
    const Word* __restrict__ const keys = bin_.key(0);
    const Word* __restrict__ const generator = generator_;
    const std::size_t words = bin_.words();
    Word differ = 0;
    for (std::size_t i = 0; i < pairs.size; ++i) {
      const Word* const own = keys + pairs.first[i] * words;
      const Word* const other = keys + pairs.second[i] * words;
      for (std::size_t w = 0; w < words; ++w) differ |= own[w] ^ other[w] ^ generator[w];
    }
    // A rotation by 0 may meet terms over the weight limit. These must be born again, which checks their weight.
    const bool revives = !is_differential<Coefficient> || !bin_.program.rule.tests_strings();
    if (differ != 0 || !revives) pairs.size = search_by_keys(pairs, revives);
    return pairs;
  }

  COSET_INLINE EntrySet meetings_outside(const EntryPairs pairs) {
    Word* const meets = arrays_.meets.data();
    if (pairs.size < bin_.runs()) {
      for (std::size_t i = 0; i < pairs.size; ++i) {
        meets[pairs.first[i] / 64] &= ~(Word{1} << pairs.first[i] % 64);
        meets[pairs.second[i] / 64] &= ~(Word{1} << pairs.second[i] % 64);
      }
    } else {
      std::uint8_t* const marks = arrays_.marks.data();
#pragma GCC unroll 4
      for (std::size_t i = 0; i < pairs.size; ++i) marks[pairs.first[i]] = marks[pairs.second[i]] = 255;
      loops_.remove_marked(meets, bin_.runs(), marks);
    }
    return bin_.live_entries_in(meets);
  }

  /// Replaces or removes the pairs that are false, and returns the number left.
  COSET_INLINE std::size_t search_by_keys(const EntryPairs pairs, bool takes_dead) {
    const KeyTable table = bin_.table();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < pairs.size; ++i) {
      const std::uint32_t entry = pairs.first[i];
      const auto is_partner = [&](std::size_t other) { return bin_.differ_by(entry, other, generator_); };
      std::uint32_t other = pairs.second[i];
      if (!is_partner(other)) other = table.find(arrays_.hashes[entry] ^ gate_.hash, is_partner);
      if (other == KeyTable::none || (!takes_dead && is_gone(bin_.coefficients()[other]))) continue;
      pairs.first[kept] = entry;
      pairs.second[kept++] = other;
    }
    return kept;
  }

  /// A dead partner may come back to life.
  COSET_INLINE void turn_pairs(const EntryPairs pairs, std::uint64_t* slope) {
    if constexpr (is_differential<Coefficient>) {
      turn_differentials(pairs, finders_mirror_, slope);
    } else if (bin_.is_guided()) {
      take_in(turn_guided_pairs(arrays_, bin_.program, number_, pairs, finders_mirror_));
    } else {
      const Turn turn = gate_.turn.mirrored_if(finders_mirror_);
      settle(list(0), loops_.turn(pairs, turn, bin_.program.rule, bin_.coefficients(), list(0)));
    }
  }

  /// The pairs have no `second` if their first entries are alone. Returns the number of births.
  COSET_INLINE std::size_t turn_differentials(const EntryPairs pairs, bool mirrors, std::uint64_t* slope) {
    constexpr std::size_t chunk = NormTally::capacity / 2;
    std::size_t births = 0;
    for (std::size_t first = 0; first < pairs.size; first += chunk) {
      const DifferentialOutcome outcome =
          loops_.turn_differentials({bin_.program.rule, gate_.turn, mirrors, pairs.first + first,
                                     pairs.second != nullptr ? pairs.second + first : nullptr,
                                     std::min(chunk, pairs.size - first), bin_.coefficients(), arrays_.alive.data(),
                                     bin_.key(0), bin_.words(), generator_, parents() + births, born() + births});
      bin_.dropped.small += outcome.small;
      bin_.dropped.meetings -= outcome.uncounted;
      bin_.dead += outcome.deaths;
      *slope += outcome.slope;
      births += outcome.births;
    }
    return births;
  }

  /// Returns the number of births.
  COSET_INLINE std::size_t take_in(const GuidedOutcome& outcome) {
    bin_.dropped += outcome.dropped;
    bin_.dead += outcome.deaths;
    return outcome.births;
  }

  COSET_INLINE void cut_all(Coefficient* coefficients, std::size_t count) {
    const Rule rule = bin_.program.rule;
    for (std::size_t first = 0; first < count; first += NormTally::capacity) {
      NormTally small;
      const std::size_t end = std::min<std::size_t>(count, first + NormTally::capacity);
      for (std::size_t i = first; i < end; ++i) coefficients[i] = rule.cut(coefficients[i], small);
      bin_.dropped.small += small.sums();
    }
  }

  /// Applies the cutoff to some entries, and notes which are alive.
  COSET_INLINE void settle(const std::uint32_t* entries, std::size_t count) {
    Coefficient* const held = bin_.coefficients();
    if (count == 0) return;
    Coefficient* const cut = values(0);
    Word* const alive = arrays_.alive.data();
    for (std::size_t i = 0; i < count; ++i) cut[i] = held[entries[i]];
    cut_all(cut, count);
    std::size_t dead = bin_.dead;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t entry = entries[i];
      const Word lived = alive[entry / 64] >> entry % 64 & 1;
      const Word lives = is_gone(held[entry] = cut[i]) ? 0 : 1;
      alive[entry / 64] ^= (lived ^ lives) << entry % 64;
      dead += lived - lives;
    }
    bin_.dead = dead;
  }

  /// Turns the entries with no partner. Lists those that give birth, with what they pass on unless they see the turn
  /// mirrored, and returns their number.
  COSET_INLINE std::size_t turn_all_lone(const EntrySet lone, std::uint64_t* slope) {
    if constexpr (is_differential<Coefficient>) {
      loops_.list(lone, list(0));
      return turn_differentials({list(0), nullptr, lone.members}, false, slope);
    } else if (bin_.is_guided()) {
      return take_in(turn_guided_lone(arrays_, bin_.program, number_, lone, parents(), born()));
    } else {
      return BinScaling(bin_, lone).scale_and_branch(gate_.turn.cos, gate_.turn.sin, parents(), born());
    }
  }

  COSET_INLINE void give_birth(std::size_t births) {
    std::uint32_t* const from = parents();
    const Coefficient* const passed = born();
    const Word* const mirrors = arrays_.mirrors.data();
    const Word* __restrict__ const generator = generator_;
    Coefficient* const held = bin_.coefficients();
    std::uint32_t* const hashes = arrays_.hashes.data();
    Word* const keys = bin_.key(0);
    const bool tests_strings = bin_.program.rule.tests_strings();
    std::size_t child = bin_.entries;
    for (std::size_t i = 0; i < births; ++i) {
      const std::size_t parent = from[i];
      const Word* __restrict__ const old_key = keys + parent * bin_.words();
      Word* __restrict__ const new_key = keys + child * bin_.words();
      for (int w = 0; w < bin_.words(); ++w) new_key[w] = old_key[w] ^ generator[w];
      if (tests_strings) {
        if (bin_.drops_string(new_key, passed[i])) continue;
        from[child - bin_.entries] = from[i];
      }
      hashes[child] = hashes[parent] ^ gate_.hash;
      held[child++] = with_sign(passed[i], mirrors[parent / 64] >> parent % 64 << 63);
    }
    if (bin_.is_guided()) inherit_guides(arrays_, bin_.program, number_, from, bin_.entries, child);
    bin_.entries = child;
  }

  /// Negates a coefficient if `sign` is the sign bit, and not if it is 0.
  COSET_INLINE static double with_sign(double coefficient, Word sign) {
    return bit_cast<double>(bit_cast<Word>(coefficient) ^ sign);
  }
  COSET_INLINE static Differential with_sign(const Differential& coefficient, Word sign) {
    return {with_sign(coefficient.value, sign), with_sign(coefficient.uncut, sign),
            with_sign(coefficient.tangent, sign), coefficient.syndrome};
  }

  BinEntries<Format>& bin_;
  BinArrays& arrays_;
  const BinLoops& loops_;
  std::size_t number_;
  const BinProgram::Gate gate_;
  const Word* generator_;
  const Word* read_from_here_;
  bool finders_mirror_ = false;
};

}  // namespace coset::detail
