// Gate arithmetic and the truncation rule. Every back end calls these functions and differs only in when it does. The
// vector loops in host/loops/ do the same operations on many coefficients at once, and must change with them.
#pragma once

#include <coset/simulation/engine/dropped.hpp>
#include <coset/simulation/engine/row.hpp>

#include <cmath>
#include <limits>

namespace coset::detail {

COSET_INLINE double magnitude(double coefficient) { return fabs(coefficient); }
COSET_INLINE double magnitude(const Differential& coefficient) { return fabs(coefficient.value); }

/// Whether a coefficient is the zero that Truncation leaves in place of a dropped one.
COSET_INLINE bool is_gone(double coefficient) { return coefficient == 0; }
COSET_INLINE bool is_gone(const Differential& coefficient) {
  return (coefficient.value == 0) & (coefficient.tangent == 0) & (coefficient.adjoint == 0);
}

/// One entry of a channel's ChannelPart::values, and the same entry of its `adjoint_values`.
struct Factor {
  double plain;
  double adjoint;
};

COSET_INLINE double times(double coefficient, Factor factor) { return rounded_product(coefficient, factor.plain); }
COSET_INLINE Differential times(const Differential& coefficient, Factor factor) {
  return {rounded_product(coefficient.value, factor.plain), rounded_product(coefficient.tangent, factor.plain),
          rounded_product(coefficient.adjoint, factor.adjoint)};
}

COSET_INLINE Differential operator+(const Differential& left, const Differential& right) {
  return {left.value + right.value, left.tangent + right.tangent, left.adjoint + right.adjoint};
}
COSET_INLINE Differential operator-(const Differential& coefficient) {
  return {-coefficient.value, -coefficient.tangent, -coefficient.adjoint};
}

/// A rotation as one string sees it. The string anticommutes with the generator, and their product is its partner.
/// The partner sees the same rotation mirrored.
struct Turn {
  double cos;
  double sin;
  /// How fast the angle changes along the direction of the tangents. It has the sign that `sin` has for a small angle.
  double push = 0;

  COSET_INLINE Turn mirrored_if(bool mirrors) const { return {cos, mirrors ? -sin : sin, mirrors ? -push : push}; }

  /// The string's new coefficient. An absent partner counts as zero.
  COSET_INLINE double kept(double own, double partner) const {
    return rounded_product(cos, own) - rounded_product(sin, partner);
  }
  COSET_INLINE Differential kept(const Differential& own, const Differential& partner) const {
    return {kept(own.value, partner.value),
            kept(own.tangent, partner.tangent) - rounded_product(push, passed(own.value, partner.value)),
            kept(own.adjoint, partner.adjoint)};
  }

  /// `kept` and `passed` where there is no partner, up to the sign of a zero.
  COSET_INLINE double kept_alone(double own) const { return rounded_product(cos, own); }
  COSET_INLINE double passed_alone(double own) const { return rounded_product(sin, own); }
  COSET_INLINE Differential kept_alone(const Differential& own) const { return kept(own, {}); }
  COSET_INLINE Differential passed_alone(const Differential& own) const { return passed(own, {}); }

  /// The partner's new coefficient.
  COSET_INLINE double passed(double own, double partner) const {
    return rounded_product(cos, partner) + rounded_product(sin, own);
  }
  COSET_INLINE Differential passed(const Differential& own, const Differential& partner) const {
    return {passed(own.value, partner.value),
            passed(own.tangent, partner.tangent) + rounded_product(push, kept(own.value, partner.value)),
            passed(own.adjoint, partner.adjoint)};
  }
};

/// What a pair of partners adds to the derivative by the angle of a Turn, as a whole number of units of 1 / `scale`, so
/// that the order of addition does not matter. `mirrors` tells whether `own` sees the turn mirrored.
COSET_INLINE std::uint64_t slope_share(const Differential& own, const Differential& partner, bool mirrors,
                                       double scale) {
  const double share = rounded_product(partner.adjoint, own.value) - rounded_product(own.adjoint, partner.value);
  return static_cast<std::uint64_t>(llrint(rounded_product(share, mirrors ? -scale : scale)));
}

struct Truncation {
  static constexpr int no_weight_limit = std::numeric_limits<int>::max();

  double cutoff = 0;
  int max_weight = no_weight_limit;
  /// Powers of two that bring the magnitudes of Dropped::small and Dropped::heavy into [0, 1].
  double small_scale = 1;
  double heavy_scale = 1;
  /// See slope_share.
  double slope_scale = 1;

  COSET_INLINE bool limits_weight() const { return max_weight != no_weight_limit; }

  /// Whether `cut` leaves something of a coefficient.
  COSET_INLINE bool keeps(double coefficient) const { return magnitude(coefficient) > cutoff; }
  COSET_INLINE bool keeps(const Differential& coefficient) const {
    return keeps(coefficient.value) | keeps(coefficient.tangent);  // NOLINT(clang-diagnostic-bitwise-*): no branch
  }

  /// The coefficient, or zero if it is at or under the cutoff. Then it goes into `small`.
  COSET_INLINE double cut(double coefficient, NormTally& small) const {
    const double size = magnitude(coefficient);
    small.add(rounded_product(size > cutoff ? 0 : size, small_scale));
    return size > cutoff ? coefficient : 0;
  }

  /// The value is cut as if it stood alone. The adjoint goes when neither it nor the tangent is left.
  COSET_INLINE Differential cut(const Differential& coefficient, NormTally& small) const {
    const bool has_tangent = magnitude(coefficient.tangent) > cutoff;
    const bool lives = has_tangent | (magnitude(coefficient) > cutoff);
    return {cut(coefficient.value, small), has_tangent ? coefficient.tangent : 0, lives ? coefficient.adjoint : 0};
  }

  /// `cut` for a term with no partner, of which it `keeps` what is kept and not what is passed. Returns the former.
  COSET_INLINE double shrink(double kept, double passed, NormTally& small) const {
    small.add(rounded_product(magnitude(passed), small_scale));
    return kept;
  }
  COSET_INLINE Differential shrink(const Differential& kept, const Differential& passed, NormTally& small) const {
    shrink(kept.value, passed.value, small);
    return cut(kept, small);
  }

  /// `cut`, for where a coefficient is seldom dropped.
  template <class Coefficient>
  COSET_INLINE Coefficient cut_seldom(const Coefficient& coefficient, NormTally& small) const {
    if constexpr (!is_differential<Coefficient>) {
      if (magnitude(coefficient) > cutoff) return coefficient;
    }
    return cut(coefficient, small);
  }

  /// Whether a term that passed the cutoff is dropped for its weight. Then it goes into `heavy`.
  template <class Coefficient>
  COSET_INLINE bool drops_for_weight(int weight, const Coefficient& coefficient, NormTally& heavy) const {
    if (weight <= max_weight) return false;
    heavy.add(rounded_product(magnitude(coefficient), heavy_scale));
    return true;
  }
};

}  // namespace coset::detail
