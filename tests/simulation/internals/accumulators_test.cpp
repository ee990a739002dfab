// The sums that make results independent of the order of work, against integer arithmetic.
#include <doctest/doctest.h>

#include <coset/simulation/terms/exact_sum.hpp>

#include <cmath>
#include <limits>

#include "../support/random.hpp"

namespace coset::test {
namespace {

__extension__ using Wide = __int128;

double exact_sum_of(const std::vector<double>& values) {
  detail::ExactSum sum;
  for (const double value : values) sum.add(value);
  return sum.rounded();
}

TEST_CASE("an exact sum is the rounded sum of integers, at every scale") {
  Random random(1);
  for (const int scale : {-1074, -1000, -60, 0, 333, 900}) {
    for (int trial = 0; trial < 50; ++trial) {
      Wide total = 0;
      std::vector<double> values;
      for (int i = 0; i < 100; ++i) {
        const auto digits = static_cast<std::int64_t>(random.below(std::size_t{1} << 53)) - (std::int64_t{1} << 52);
        const auto shift = static_cast<int>(random.below(60));
        total += digits * (Wide{1} << shift);
        values.push_back(std::ldexp(static_cast<double>(digits), scale + shift));
      }
      CHECK(exact_sum_of(values) == std::ldexp(static_cast<double>(total), scale));
    }
  }
}

TEST_CASE("an exact sum rounds ties to even, and sees the smallest number beside the largest") {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  constexpr double most = std::numeric_limits<double>::max();
  CHECK(exact_sum_of({}) == 0);
  CHECK(exact_sum_of({1, 0x1p-53}) == 1);
  CHECK(exact_sum_of({1, 0x1p-53, least}) == 1 + 0x1p-52);
  CHECK(exact_sum_of({-1 - 0x1p-52, -0x1p-53}) == -1 - 0x1p-51);
  CHECK(exact_sum_of({most, most, -least, -most, -most}) == -least);
}

Wide to_wide(detail::FixedPoint sum) { return Wide{sum.high} << 64 | sum.low; }

TEST_CASE("a tally adds each magnitude and square to 80 binary places, however the work is split") {
  Random random(2);
  Wide magnitudes = 0;
  Wide squares = 0;
  detail::NormTally whole;
  std::vector<detail::NormTally> parts(7);
  for (int i = 0; i < 20'000; ++i) {
    const double value = i < 2 ? i : std::ldexp(random.between(0, 1), -static_cast<int>(random.below(90)));
    magnitudes += static_cast<Wide>(std::nearbyint(std::ldexp(value, 80)));
    squares += static_cast<Wide>(std::nearbyint(std::ldexp(value * value, 80)));
    whole.add(value);
    parts[random.below(parts.size())].add(value);
  }
  detail::NormSums joined;
  for (const detail::NormTally& part : parts) joined += part.sums();
  for (const detail::NormSums& sums : {whole.sums(), joined}) {
    CHECK((to_wide(sums.magnitudes) == magnitudes));
    CHECK((to_wide(sums.squares) == squares));
  }
}

TEST_CASE("a tally holds as many of the largest magnitude as it says") {
  detail::NormTally tally;
  for (std::uint64_t i = 0; i < detail::NormTally::capacity; ++i) tally.add(1);
  CHECK((to_wide(tally.sums().magnitudes) == Wide{detail::NormTally::capacity} << 80));
}

}  // namespace
}  // namespace coset::test
