#include <doctest/doctest.h>
#include <coset/algorithms/detail/sort_plan.hpp>

#include <cmath>
#include <vector>

namespace coset::detail {
namespace {

/// The survey that `count` keys are expected to give, if they are uniform in the bits `varying` and zero elsewhere.
KeySurvey<64> expected_survey(std::size_t count, std::uint64_t varying) {
  KeySurvey<64> survey;
  survey.varying.words[0] = varying;
  const double samples = sample_size(count);
  for (int digit = 1; digit < 8; ++digit) {
    const double chance = std::exp2(-popcount(varying >> (8 * digit))) + 1 / static_cast<double>(count);
    survey.tied_pairs[digit] = static_cast<std::uint64_t>(samples * (samples - 1) / 2 * chance);
  }
  return survey;
}

std::vector<int> shifts_of(const SortPlan<64>& plan) { return {plan.shifts, plan.shifts + plan.passes}; }

constexpr std::size_t count = std::size_t{1} << 28;

TEST_CASE("wide random keys take passes for their top digits alone") {
  const SortPlan<64> plan = plan_from_survey({0, 64}, count, expected_survey(count, ~std::uint64_t{0}));
  CHECK(shifts_of(plan) == std::vector{40, 48, 56});
  CHECK(plan.leaves_ties);
  CHECK(plan_from_survey({0, 64}, 32 * count, expected_survey(32 * count, ~std::uint64_t{0})).passes == 4);
}

TEST_CASE("digits that do not vary take no pass") {
  const SortPlan<64> plan = plan_from_survey({0, 64}, count, expected_survey(count, 0xff00'00ff'ff00));
  CHECK(shifts_of(plan) == std::vector{8, 16, 40});
  CHECK(!plan.leaves_ties);
  CHECK(plan_from_survey({0, 64}, count, expected_survey(count, 0)).passes == 0);
}

TEST_CASE("ties are not left where that saves only one pass") {
  const SortPlan<64> plan = plan_from_survey({0, 64}, count, expected_survey(count, 0xffff'ffff));
  CHECK(shifts_of(plan) == std::vector{0, 8, 16, 24});
  CHECK(!plan.leaves_ties);
}

TEST_CASE("keys that repeat often take every pass") {
  KeySurvey<64> survey = expected_survey(count, ~std::uint64_t{0});
  for (std::uint64_t& pairs : survey.tied_pairs) pairs += 8 * 1000;  // runs of 1000
  CHECK(plan_from_survey({0, 64}, count, survey).passes == 8);
}

TEST_CASE("without a survey the passes cover the bit range") {
  CHECK(shifts_of(plan_all_digits<64>({3, 20})) == std::vector{3, 11, 19});
  CHECK(plan_all_digits<64>({7, 7}).passes == 0);
}

}  // namespace
}  // namespace coset::detail
