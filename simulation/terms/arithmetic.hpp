// What a rotation does to coefficients. Every back end calls these functions and differs only in when it does. The
// vector loops in store/host/loops/ do the same operations on many coefficients at once, and must change with them.
#pragma once

#include <coset/simulation/terms/exact_sum.hpp>
#include <coset/simulation/terms/row.hpp>

#include <cmath>

namespace coset::detail {

COSET_INLINE double magnitude(double coefficient) { return fabs(coefficient); }
COSET_INLINE double magnitude(const Differential& coefficient) { return fabs(coefficient.value); }

/// Whether a coefficient is the zero that Rule leaves in place of a dropped one.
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

  /// These equal `kept` and `passed` for an absent partner, up to the sign of a zero.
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

}  // namespace coset::detail
