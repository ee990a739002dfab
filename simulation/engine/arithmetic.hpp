// Gate arithmetic and the truncation rule. Every back end calls these functions and differs only in when it does.
#pragma once

#include <coset/simulation/engine/dropped.hpp>

#include <cmath>
#include <limits>

namespace coset::detail {

COSET_INLINE double magnitude(double coefficient) { return fabs(coefficient); }

/// Whether a coefficient is the zero that Truncation leaves in place of a dropped one.
COSET_INLINE bool is_gone(double coefficient) { return coefficient == 0; }

/// A rotation as one string sees it. The string anticommutes with the generator, and their product is its partner.
/// The partner sees the same rotation with `sin` negated.
struct Turn {
  double cos;
  double sin;

  /// The string's new coefficient. An absent partner counts as zero.
  COSET_INLINE double kept(double own, double partner) const {
    return rounded_product(cos, own) - rounded_product(sin, partner);
  }

  /// The partner's new coefficient.
  COSET_INLINE double passed(double own, double partner) const {
    return rounded_product(cos, partner) + rounded_product(sin, own);
  }
};

struct Truncation {
  static constexpr int no_weight_limit = std::numeric_limits<int>::max();

  double cutoff = 0;
  int max_weight = no_weight_limit;
  /// Powers of two that bring the magnitudes of Dropped::small and Dropped::heavy into [0, 1].
  double small_scale = 1;
  double heavy_scale = 1;

  COSET_INLINE bool limits_weight() const { return max_weight != no_weight_limit; }

  /// The coefficient, or zero if it is at or under the cutoff. Then it goes into `small`.
  template <class Coefficient>
  COSET_INLINE Coefficient cut(Coefficient coefficient, NormTally& small) const {
    const double size = magnitude(coefficient);
    small.add(rounded_product(size > cutoff ? 0 : size, small_scale));
    return size > cutoff ? coefficient : Coefficient{};
  }

  /// Whether a term that passed the cutoff is dropped for its weight. Then it goes into `heavy`.
  template <class Coefficient>
  COSET_INLINE bool drops_for_weight(int weight, Coefficient coefficient, NormTally& heavy) const {
    if (weight <= max_weight) return false;
    heavy.add(rounded_product(magnitude(coefficient), heavy_scale));
    return true;
  }
};

}  // namespace coset::detail
