#include <coset/simulation/terms/exact_sum.hpp>

#include <cmath>

namespace coset::detail {
namespace {

using Limbs = std::array<std::uint64_t, ExactSum::limb_count>;

/// Brings every limb into [0, 2^24), and returns whether the number is negative.
bool carry(Limbs& limbs) {
  std::int64_t carried = 0;
  for (std::uint64_t& limb : limbs) {
    carried += static_cast<std::int64_t>(limb);
    limb = static_cast<std::uint64_t>(carried) & ((std::uint64_t{1} << ExactSum::limb_bits) - 1);
    carried >>= ExactSum::limb_bits;
  }
  return carried < 0;
}

}  // namespace

double ExactSum::rounded() const {
  Limbs limbs = limbs_;
  const bool negative = carry(limbs);
  if (negative) {
    for (std::uint64_t& limb : limbs) limb = 0 - limb;
    carry(limbs);
  }
  // Take the leading 63 bits, and set the last if anything lies below them. The conversion then rounds correctly.
  std::uint64_t leading = 0;
  int exponent = -1074;
  for (int place = limb_count * limb_bits - 1; place >= 0; --place) {
    const std::uint64_t bit = limbs[place / limb_bits] >> (place % limb_bits) & 1;
    if (leading >> 62 == 0) {
      leading = leading << 1 | bit;
    } else {
      leading |= bit;
      ++exponent;
    }
  }
  const double size = std::ldexp(static_cast<double>(leading), exponent);
  return negative ? -size : size;
}

}  // namespace coset::detail
