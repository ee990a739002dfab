// A rotation on the terms of a gradient. These templates are compiled for the instruction set of their caller.
#pragma once

#include <coset/simulation/store/host/loops/plain_loops.hpp>
#include <coset/simulation/terms/differential_turn.hpp>

#include <algorithm>

namespace coset::detail {

/// See BinLoops::turn_differentials.
COSET_INLINE DifferentialOutcome turn_differentials_one_by_one(const DifferentialTurn& request) {
  const DifferentialTurn work = request;
  const Rule& rule = work.rule;
  DifferentialOutcome outcome;
  NormTally small;
  for (std::size_t i = 0; i < work.count; ++i) {
    const std::uint32_t entry = work.entries[i];
    Differential& own = work.held[entry];
    outcome.uncounted += work.turn.counts(own) ? 0 : 1;
    TurnedPair pair;
    if (work.partners != nullptr) {
      Differential& partner = work.held[work.partners[i]];
      const bool was_alive = !is_gone(partner);
      outcome.uncounted += was_alive && !work.turn.counts(partner) ? 1 : 0;
      // Dead partners under a weight limit are not among the pairs, so none is heavy.
      pair = turn_pair(rule, work.turn, work.mirrors, own, partner, [] { return false; });
      partner = rule.cut(pair.passed, small);
      if (is_gone(partner) == was_alive) outcome.toggle_life(work.alive, work.partners[i]);
    } else {
      const Word* const key = work.keys + std::size_t{entry} * work.key_words;
      pair = turn_lone(rule, work.turn, own, [&] {
        return rule.is_heavy(work.key_words, [&](int w) { return key[w] ^ work.generator[w]; });
      });
      work.parents[outcome.births] = entry;
      work.born[outcome.births] = rule.with_value_cut(pair.passed, small);
      outcome.births += rule.keeps(pair.passed) ? 1 : 0;
    }
    outcome.slope += pair.slope;
    own = rule.cut(pair.kept, small);
    if (is_gone(own)) outcome.toggle_life(work.alive, entry);
  }
  outcome.small = small.sums();
  return outcome;
}

/// Does the same to a vector of terms at a time, with the operations of differential_turn.hpp and of the Rule. A term
/// with no partner is turned with a partner of zero, or on the way back with the one that it has lost.
///
/// `Lanes` is as for GuidedLoops. It can also `load` and `store` a Differential for each lane as four vectors, in the
/// order of the lanes, and `add_rounded` doubles to words.
template <class Lanes>
class DifferentialLoops {
 public:
  COSET_INLINE static DifferentialOutcome turn(const DifferentialTurn& work) {
    if (work.rule.tests_strings() || work.rule.way == Way::adjoints_alone) return turn_differentials_one_by_one(work);
    if (work.rule.way == Way::forward) return work.partners != nullptr ? run<true, true>(work) : run<true, false>(work);
    return work.partners != nullptr ? run<false, true>(work) : run<false, false>(work);
  }

 private:
  using Doubles = typename Lanes::Doubles;
  using Words = typename Lanes::Words;
  using Signed = typename Lanes::Signed;

  static constexpr std::size_t lanes = sizeof(Words) / sizeof(Word);
  static constexpr Word sign_bit = Word{1} << 63;

  /// A Differential in each lane.
  struct Terms {
    Doubles numbers[3] = {};  ///< see Field
    Words syndrome = {};

    /// Sets the numbers to zero outside `mask`.
    COSET_INLINE void limit_to(const Words& mask) {
      for (Doubles& number : numbers) number = reinterpret_cast<Doubles>(reinterpret_cast<Words>(number) & mask);
    }
  };
  enum Field : std::uint8_t { value, uncut, tangent };

  /// Sets all bits of the lanes of `mask` in which the magnitude of a number is over `least`, which may be -0.
  COSET_INLINE static void mark_over(const Doubles& numbers, double least, Words& mask) {
    const auto sizes = reinterpret_cast<Signed>(reinterpret_cast<Words>(numbers) & ~sign_bit);
    mask |= reinterpret_cast<Words>(sizes > bit_cast<std::int64_t>(magnitude(least)));
  }

  /// Marks the lanes for which Rule::serves_derivative holds. The filter is read only where it decides.
  COSET_INLINE static void mark_serving(const Terms& terms, const Prospects& prospects, double least, Words& mask) {
    mark_over(terms.numbers[uncut], least, mask);
    mark_over(terms.numbers[tangent] * prospects.far, least, mask);
    Words if_direct = {};
    mark_over(terms.numbers[tangent] * Prospects::direct, least, if_direct);
    mask |= if_direct & reinterpret_cast<Words>(terms.syndrome == 0);
    Words if_near = {};
    mark_over(terms.numbers[tangent] * prospects.near, least, if_near);
    if (Lanes::signs(if_near & ~mask) == 0) return;
    Words words;
    Words bits;
    prospects.find_mark(terms.syndrome, words, bits);
    for (std::size_t lane = 0; lane < lanes; ++lane) words[lane] = prospects.filter[words[lane]];
    mask |= if_near & reinterpret_cast<Words>((bits & ~words) == 0);
  }

  /// Does Rule::cut, and returns the lanes that are kept as bits.
  template <bool IsForward>
  COSET_INLINE static unsigned cut(Terms& terms, const Rule& rule, LaneTally<Doubles, Words>& small) {
    Words stays = {};
    if constexpr (IsForward) {
      mark_over(terms.numbers[value], rule.cutoff, stays);
      const auto bits = reinterpret_cast<Words>(terms.numbers[value]);
      small.add(reinterpret_cast<Doubles>(bits & ~(stays | sign_bit)) * rule.small_scale);
      terms.numbers[value] = reinterpret_cast<Doubles>(bits & stays);
    }
    mark_serving(terms, rule.prospects, rule.cutoff, stays);
    terms.limit_to(stays);
    terms.syndrome &= stays;
    return Lanes::signs(stays);
  }

  /// The lanes that have a value, as bits.
  COSET_INLINE static unsigned valued(const Terms& terms) {
    Words mask = {};
    mark_over(terms.numbers[value], 0, mask);
    return Lanes::signs(mask);
  }

  /// Gives `partner` the terms that `own` has lost, in those lanes outside `is_alive` where `turn_lone` would. Sets
  /// `is_lost` to those lanes.
  COSET_INLINE static void find_lost(const Terms& own, const Turn& turn, const Rule& rule, const Words& is_alive,
                                     Terms& partner, Words& is_lost) {
    const auto [ratio, rate] = lost_shares(turn, !turn.is_near_quarter());
    Terms lost{{{}, ratio * own.numbers[uncut], ratio * own.numbers[tangent] - rate * own.numbers[uncut]},
               partner.syndrome};
    Words is_unusable = is_alive;
    mark_serving(lost, rule.prospects, lost_partner_margin * rule.cutoff, is_unusable);
    is_lost = ~is_unusable;
    lost.limit_to(is_lost);
    for (const Field field : {uncut, tangent}) partner.numbers[field] += lost.numbers[field];
  }

  template <bool IsForward, bool HasPartners>
  COSET_INLINE static DifferentialOutcome run(const DifferentialTurn& request) {
    const DifferentialTurn work = request;
    const Turn turn = work.turn.mirrored_if(work.mirrors);
    const double slope_scale = work.mirrors ? -work.rule.slope_scale : work.rule.slope_scale;
    const unsigned counting = turn.sin != 0 ? ~0U : 0;
    DifferentialOutcome outcome;
    LaneTally<Doubles, Words> small;
    Words slopes = {};
    for (std::size_t first = 0; first < work.count; first += lanes) {
      // Lanes past the end take a term that is gone, and stays so.
      const std::size_t count = std::min(lanes, work.count - first);
      const unsigned valid = (1U << count) - 1;
      Differential spare;
      Differential* own_at[lanes];
      Differential* partner_at[lanes];
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        own_at[lane] = lane < count ? work.held + work.entries[first + lane] : &spare;
        if (HasPartners) partner_at[lane] = lane < count ? work.held + work.partners[first + lane] : &spare;
      }
      Terms own;
      Terms partner;
      Words is_alive = {};  // the partner
      Lanes::load(own_at, own.numbers, own.syndrome);
      if constexpr (HasPartners) {
        Lanes::load(partner_at, partner.numbers, partner.syndrome);
        for (const Doubles& number : partner.numbers) mark_over(number, 0, is_alive);
      }
      const unsigned was_alive = HasPartners ? Lanes::signs(is_alive) : 0;
      outcome.uncounted +=
          popcount(valid & ~(valued(own) & counting)) + popcount(was_alive & ~(valued(partner) & counting));
      partner.syndrome = (partner.syndrome & is_alive) | ((own.syndrome ^ turn.syndrome) & ~is_alive);
      Words is_lost = {};
      if constexpr (!IsForward) {
        find_lost(own, turn, work.rule, is_alive, partner, is_lost);
        const Doubles shares =
            partner.numbers[value] * own.numbers[uncut] - own.numbers[value] * partner.numbers[uncut];
        Lanes::add_rounded(shares * slope_scale, slopes);
      }

      Terms kept{{}, turn.is_near_quarter() ? partner.syndrome : own.syndrome};
      Terms passed{{}, turn.is_near_quarter() ? own.syndrome : partner.syndrome};
      for (const Field field : {value, uncut, tangent}) {
        kept.numbers[field] = turn.cos * own.numbers[field] - turn.sin * partner.numbers[field];
        passed.numbers[field] = turn.cos * partner.numbers[field] + turn.sin * own.numbers[field];
      }
      kept.numbers[tangent] -= turn.push * passed.numbers[uncut];
      passed.numbers[tangent] += turn.push * kept.numbers[uncut];
      // With its lost partner, a term leaves only rounding on one side.
      if constexpr (!IsForward) {
        kept.limit_to(turn.is_near_quarter() ? ~is_lost : ~Words{});
        passed.limit_to(turn.is_near_quarter() ? ~Words{} : ~is_lost);
      }

      const unsigned stays = cut<IsForward>(kept, work.rule, small);
      const unsigned spreads = cut<IsForward>(passed, work.rule, small);
      Lanes::store(kept.numbers, kept.syndrome, own_at);
      for_each_bit(valid & ~stays, [&](int lane) { outcome.toggle_life(work.alive, work.entries[first + lane]); });
      if (HasPartners) {
        Lanes::store(passed.numbers, passed.syndrome, partner_at);
        for_each_bit(was_alive ^ spreads,
                     [&](int lane) { outcome.toggle_life(work.alive, work.partners[first + lane]); });
      } else if (spreads != 0) {
        // Each lane is written to the next free place, which only a birth keeps.
        for (std::size_t lane = 0; lane < lanes; ++lane) {
          partner_at[lane] = work.born + outcome.births;
          work.parents[outcome.births] = work.entries[first + lane];
          outcome.births += spreads >> lane & 1;
        }
        Lanes::store(passed.numbers, passed.syndrome, partner_at);
      }
    }
    outcome.small = small.sums(IsForward ? 2 * divide_up(work.count, lanes) : 0);
    for (std::size_t lane = 0; lane < lanes; ++lane) outcome.slope += slopes[lane];
    return outcome;
  }
};

}  // namespace coset::detail
