// What a rotation does to the terms of a gradient, on the way forward and on the way back. Every back end calls these
// functions, and then applies the rule's `cut` to both terms. The vector loops in
// store/host/loops/differential_loops.hpp do the same operations, and must change with them.
#pragma once

#include <coset/simulation/terms/rule.hpp>

#include <cstdint>

namespace coset::detail {

/// A term and its partner after a rotation, before truncation.
struct TurnedPair {
  Differential kept;
  Differential passed;
  /// What the pair adds to the derivative by the angle of the Turn. It is a whole number of units of 1 /
  /// Rule::slope_scale, so that the order of addition does not matter.
  std::uint64_t slope = 0;
};

/// Errors have grown by the time that the way back comes to a gate. So a missing partner is taken to have been dropped
/// if it is under the cutoff times this.
inline constexpr double lost_partner_margin = 4;

/// `mirrors` tells whether `own` sees the turn mirrored.
COSET_INLINE std::uint64_t slope_share(const Differential& own, const Differential& partner, bool mirrors,
                                       double scale) {
  const double share = rounded_product(partner.value, own.uncut) - rounded_product(own.value, partner.uncut);
  return static_cast<std::uint64_t>(llrint(rounded_product(share, mirrors ? -scale : scale)));
}

/// A lost partner's coefficient is `ratio` times that of the term, and `ratio` changes along the tangents at minus
/// `rate`.
struct LostShares {
  double ratio;
  double rate;
};

COSET_INLINE LostShares lost_shares(const Turn& turn, bool stays) {
  const double ratio = stays ? -turn.sin / turn.cos : turn.cos / turn.sin;
  return {ratio, rounded_product(turn.push, 1 + rounded_product(ratio, ratio))};
}

/// The partner with which `turn` leaves only one term: `own` itself if it `stays`, and otherwise the partner. It has no
/// adjoint, since nothing came of it.
COSET_INLINE Differential lost_partner(const Turn& turn, const Differential& own, bool stays) {
  const auto [ratio, rate] = lost_shares(turn, stays);
  return {0, rounded_product(ratio, own.uncut), rounded_product(ratio, own.tangent) - rounded_product(rate, own.uncut),
          own.syndrome ^ turn.syndrome};
}

/// Turns a term that has no partner and sees `turn` as it is. `is_partner_heavy()` must tell whether the partner's
/// string is over the weight limit.
///
/// On the way back, such a term has mostly had a partner that the rule dropped. That partner follows from the term, and
/// with it the rotation is undone exactly. Without it, the term would shrink a second time and miss its slope.
template <class IsHeavy>
COSET_INLINE TurnedPair turn_lone(const Rule& rule, const Turn& turn, const Differential& own,
                                  IsHeavy&& is_partner_heavy) {
  if (rule.way != Way::forward) {
    const bool is_heavy = rule.tests_strings() && is_partner_heavy();
    const bool stays = is_heavy || !turn.is_near_quarter();
    const Differential lost = lost_partner(turn, own, stays);
    if (is_heavy || !rule.serves_derivative(lost, lost_partner_margin * rule.cutoff)) {
      const std::uint64_t slope = slope_share(own, lost, false, rule.slope_scale);
      return stays ? TurnedPair{turn.kept(own, lost), {}, slope} : TurnedPair{{}, turn.passed(own, lost), slope};
    }
  }
  return {turn.kept_alone(own), turn.passed_alone(own)};
}

/// Turns a term and its partner, either of which may be gone. `mirrors` tells whether `own` sees `turn` mirrored. It
/// changes no bit which of the two is `own`, but `passed` must be tested for its string if `partner` is gone, and
/// `kept` if `own` is.
template <class IsHeavy>
COSET_INLINE TurnedPair turn_pair(const Rule& rule, const Turn& turn, bool mirrors, const Differential& own,
                                  const Differential& partner, IsHeavy&& is_partner_heavy) {
  const bool has_own = !is_gone(own);
  if (has_own && !is_gone(partner)) {
    const Turn seen = turn.mirrored_if(mirrors);
    return {seen.kept(own, partner), seen.passed(own, partner),
            rule.way == Way::forward ? 0 : slope_share(own, partner, mirrors, rule.slope_scale)};
  }
  const TurnedPair lone = turn_lone(rule, turn, has_own ? own : partner, [&] { return has_own && is_partner_heavy(); });
  const Differential passed = mirrors == has_own ? -lone.passed : lone.passed;
  return has_own ? TurnedPair{lone.kept, passed, lone.slope} : TurnedPair{passed, lone.kept, lone.slope};
}

}  // namespace coset::detail
