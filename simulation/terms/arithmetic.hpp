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
  return (coefficient.value == 0) & (coefficient.uncut == 0) & (coefficient.tangent == 0);
}

/// One entry of a channel's ChannelPart::values, and the same entry of its `adjoint_values`.
struct Factor {
  double plain;
  double adjoint;
};

COSET_INLINE double times(double coefficient, Factor factor) { return rounded_product(coefficient, factor.plain); }
COSET_INLINE Differential times(const Differential& coefficient, Factor factor) {
  return {rounded_product(coefficient.value, factor.adjoint), rounded_product(coefficient.uncut, factor.plain),
          rounded_product(coefficient.tangent, factor.plain), coefficient.syndrome};
}

/// Both belong to one string, so each has its syndrome or none.
COSET_INLINE Differential operator+(const Differential& left, const Differential& right) {
  return {left.value + right.value, left.uncut + right.uncut, left.tangent + right.tangent,
          left.syndrome | right.syndrome};
}
COSET_INLINE Differential operator-(const Differential& coefficient) {
  return {-coefficient.value, -coefficient.uncut, -coefficient.tangent, coefficient.syndrome};
}

/// A rotation as one string sees it. The string anticommutes with the generator, and their product is its partner.
/// The partner sees the same rotation mirrored.
struct Turn {
  double cos;
  double sin;
  /// How fast the angle changes along the direction of the tangents. It has the sign that `sin` has for a small angle.
  double push = 0;
  Word syndrome = 0;  ///< of the generator

  COSET_INLINE Turn mirrored_if(bool mirrors) const {
    return {cos, mirrors ? -sin : sin, mirrors ? -push : push, syndrome};
  }

  /// Whether the nearest Clifford is a quarter turn, which makes a string and its partner swap their syndromes.
  COSET_INLINE bool is_near_quarter() const { return fabs(sin) > fabs(cos); }

  /// Whether a term counts in StepReport::meetings. Neither a term nor a rotation that only a gradient has does.
  COSET_INLINE bool counts(double coefficient) const { return coefficient != 0; }
  COSET_INLINE bool counts(const Differential& coefficient) const { return (coefficient.value != 0) & (sin != 0); }

  /// The string's new coefficient. An absent partner counts as zero.
  COSET_INLINE double kept(double own, double partner) const {
    return rounded_product(cos, own) - rounded_product(sin, partner);
  }
  COSET_INLINE Differential kept(const Differential& own, const Differential& partner) const {
    return {kept(own.value, partner.value), kept(own.uncut, partner.uncut),
            kept(own.tangent, partner.tangent) - rounded_product(push, passed(own.uncut, partner.uncut)),
            is_near_quarter() ? partner.syndrome : own.syndrome};
  }

  /// These equal `kept` and `passed` for an absent partner, up to the sign of a zero.
  COSET_INLINE double kept_alone(double own) const { return rounded_product(cos, own); }
  COSET_INLINE double passed_alone(double own) const { return rounded_product(sin, own); }
  COSET_INLINE Differential kept_alone(const Differential& own) const {
    return {kept_alone(own.value), kept_alone(own.uncut),
            kept_alone(own.tangent) - rounded_product(push, passed_alone(own.uncut)),
            own.syndrome ^ (is_near_quarter() ? syndrome : 0)};
  }
  COSET_INLINE Differential passed_alone(const Differential& own) const {
    return {passed_alone(own.value), passed_alone(own.uncut),
            passed_alone(own.tangent) + rounded_product(push, kept_alone(own.uncut)),
            own.syndrome ^ (is_near_quarter() ? 0 : syndrome)};
  }

  /// The partner's new coefficient.
  COSET_INLINE double passed(double own, double partner) const {
    return rounded_product(cos, partner) + rounded_product(sin, own);
  }
  COSET_INLINE Differential passed(const Differential& own, const Differential& partner) const {
    return {passed(own.value, partner.value), passed(own.uncut, partner.uncut),
            passed(own.tangent, partner.tangent) + rounded_product(push, kept(own.uncut, partner.uncut)),
            is_near_quarter() ? own.syndrome : partner.syndrome};
  }
};

}  // namespace coset::detail
