#include <coset/io/qasm/conditions.hpp>

#include <coset/core/wording.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace coset::detail::qasm {
namespace {

constexpr std::size_t max_cases = std::size_t{1} << Circuit::max_condition_bits;

/// Sorts `values`, which are those for each outcome of `bits`, into the branches. `given` led here.
void split(std::span<const std::size_t> bits, std::span<const Integer> values, std::vector<BitValue>& given,
           Branches& branches) {
  const auto is_true = [](Integer value) { return value != 0; };
  if (bits.empty()) return (is_true(values[0]) ? branches.when_true : branches.when_false).push_back(given);
  const std::span<const std::size_t> rest = bits.first(bits.size() - 1);
  const std::span<const Integer> low = values.first(values.size() / 2);
  const std::span<const Integer> high = values.last(values.size() / 2);
  if (std::ranges::equal(low, high, {}, is_true, is_true)) return split(rest, low, given, branches);
  given.insert(given.begin(), {bits.back(), false});
  split(rest, low, given, branches);
  given.front().value = true;
  split(rest, high, given, branches);
  given.erase(given.begin());
}

/// Adds `more` to `all`, and returns whether the two agree.
bool add_to(std::vector<BitValue>& all, const std::vector<BitValue>& more) {
  for (const BitValue wanted : more) {
    const auto found = std::ranges::find(all, wanted.bit, &BitValue::bit);
    if (found == all.end()) {
      all.push_back(wanted);
    } else if (found->value != wanted.value) {
      return false;
    }
  }
  return true;
}

}  // namespace

Branches branches_on(const Value& value, const std::vector<std::size_t>& columns, const Token& place) {
  if (value.outcomes() == nullptr) return value.is_true(place) ? Branches{Cases(1), {}} : Branches{{}, Cases(1)};
  Branches branches{{}, {}, value.bits()};
  std::vector<BitValue> given;
  split(columns, value.outcomes()->values, given, branches);
  return branches;
}

Branches branches_on(const std::vector<BitValue>& wanted) {
  Branches branches{Cases(1, wanted), {}};
  for (auto bit = wanted.begin(); bit != wanted.end(); ++bit) {
    branches.when_false.emplace_back(wanted.begin(), bit + 1).back().value = !bit->value;
    branches.bits.push_back(bit->bit);
  }
  return branches;
}

Cases both(const Cases& first, const Cases& second, const Token& place) {
  if (first.size() * second.size() > max_cases) {
    place.fail("this condition, with those around it, is above the limit of " + counted(max_cases, "case"));
  }
  Cases cases;
  for (const std::vector<BitValue>& outer : first) {
    for (const std::vector<BitValue>& inner : second) {
      std::vector<BitValue> all = outer;
      if (!add_to(all, inner)) continue;
      if (all.size() > Circuit::max_condition_bits) {
        place.fail("this condition, with those around it, is above the limit of " +
                   counted(Circuit::max_condition_bits, "measured bit"));
      }
      cases.push_back(std::move(all));
    }
  }
  return cases;
}

}  // namespace coset::detail::qasm
