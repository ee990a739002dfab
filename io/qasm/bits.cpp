#include <coset/io/qasm/bits.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <string>
#include <utility>
#include <vector>

namespace coset::detail::qasm {
namespace {

constexpr std::size_t max_digits = 2000;

/// The positions of the ones in a whole number, which may be as wide as a register.
std::set<std::size_t> ones_of(const Token& value) {
  if (digits_length(value.text) != value.text.size()) {
    value.fail("expected a whole number, but found " + in_quotes(value.text));
  }
  if (value.text.size() > max_digits) value.fail("the number is above the limit of " + counted(max_digits, "digit"));
  std::set<std::size_t> ones;
  std::string digits(value.text);
  for (std::size_t position = 0; !digits.erase(0, digits.find_first_not_of('0')).empty(); ++position) {
    int rest = 0;
    for (char& digit : digits) {
      rest = (10 * rest) + (digit - '0');
      digit = static_cast<char>('0' + (rest / 2));
      rest %= 2;
    }
    if (rest == 1) ones.insert(position);
  }
  return ones;
}

bool is_outcome_of_one_bit(const Value& value) {
  return value.outcomes() != nullptr && value.outcomes()->values == std::vector<Integer>{0, 1};
}

}  // namespace

std::size_t Bits::add(std::size_t count, const Token& place) {
  const std::size_t first = circuit_.bits();
  if (count > max_bits - first) place.fail("this takes the circuit past the limit of " + counted(max_bits, "bit"));
  circuit_.add_bits(count);
  return first;
}

Value Bits::read(const Selection& bits) const {
  if (bits.size > integer_bits) {
    bits.name.fail("arithmetic on more than " + counted(integer_bits, "bit") + " is not supported; take a slice");
  }
  Value number;
  for (std::size_t i = 0; i < bits.size; ++i) {
    const auto found = values_.find(bits[i]);
    if (found == values_.end()) continue;
    const Value share = calculate(Operator::multiply, found->second, {Integer{1} << i}, bits.name);
    number = calculate(Operator::add, std::move(number), share, bits.name);
  }
  number.width = static_cast<unsigned>(bits.size);
  return number;
}

void Bits::write(const Selection& bits, const Value& value) {
  Value rest = convert(value, {Type::Base::bit, bits.size}, bits.name);
  keep(rest);
  for (std::size_t i = 0; i < bits.size; ++i) {
    values_[bits[i]] = calculate(Operator::bit_and, rest, {Integer{1}, 1}, bits.name);
    rest = calculate(Operator::shift_right, std::move(rest), {Integer{1}}, bits.name);
  }
}

void Bits::keep(const Value& value) {
  if (const Outcomes* outcomes = value.outcomes()) kept_.insert(outcomes->bits.begin(), outcomes->bits.end());
}

std::size_t Bits::take_outcome(std::size_t bit, bool is_conditional, const Token& place) {
  const auto [entry, is_new] = values_.try_emplace(bit);
  Value& value = entry->second;
  if (is_outcome_of_one_bit(value) && !kept_.contains(value.outcomes()->bits[0])) return value.outcomes()->bits[0];
  if (is_conditional && (value.integer() == nullptr || *value.integer() != 0)) {
    place.fail("under a condition, a measurement into a bit that was set to 1 or copied is not supported");
  }
  const std::size_t target = is_new ? bit : add(1, place);
  value = Value::of_bit(target);
  return target;
}

std::optional<Branches> Bits::compare(const Selection& bits, const Token& number) const {
  std::set<std::size_t> ones = ones_of(number);
  if (!ones.empty() && *ones.rbegin() >= bits.size) {
    number.fail("the decimal number " + in_quotes(number.text) + " does not fit in " + counted(bits.size, "bit"));
  }
  std::vector<BitValue> wanted;
  std::set<std::size_t> seen;
  bool can_hold = true;
  for (auto bit = values_.lower_bound(bits.first); bit != values_.end() && bit->first < bits.first + bits.size; ++bit) {
    const bool is_one = ones.erase(bit->first - bits.first) == 1;
    if (const Integer* known = bit->second.integer()) {
      can_hold = can_hold && (*known == 1) == is_one;
      continue;
    }
    if (!is_outcome_of_one_bit(bit->second) || !seen.insert(bit->second.outcomes()->bits[0]).second) return {};
    if (wanted.size() == Circuit::max_condition_bits) {
      bits.name.fail("a condition on register " + in_quotes(bits.name.text) + " is above the limit of " +
                     counted(Circuit::max_condition_bits, "measured bit"));
    }
    wanted.push_back({bit->second.outcomes()->bits[0], is_one});
  }
  return can_hold && ones.empty() ? branches_on(wanted) : branches_on(Value{}, number);
}

}  // namespace coset::detail::qasm
