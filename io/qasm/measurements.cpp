#include <coset/io/qasm/measurements.hpp>

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/wording.hpp>

#include <algorithm>
#include <set>
#include <string>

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

}  // namespace

std::size_t Measurements::add(Qubit qubit, std::size_t bit) {
  touched_.try_emplace(qubit, 0);
  read_.try_emplace(bit, 0);
  measurements_.push_back({qubit, bit});
  return measurements_.size() - 1;
}

void Measurements::touch(std::span<const Qubit> qubits) {
  for (const Qubit qubit : qubits) {
    if (const auto found = touched_.find(qubit); found != touched_.end()) found->second = measurements_.size();
  }
}

std::vector<BitValue> Measurements::compare(const Operand& bits, const Token& value) {
  const std::size_t first = bits.element(0);
  const std::size_t width = bits.is_whole ? bits.register_size : 1;
  std::set<std::size_t> ones = ones_of(value);
  if (!ones.empty() && *ones.rbegin() >= width) {
    value.fail("the decimal number " + in_quotes(value.text) + " does not fit in " + counted(width, "bit"));
  }

  std::vector<BitValue> condition;
  for (auto bit = read_.lower_bound(first); bit != read_.end() && bit->first < first + width; ++bit) {
    if (condition.size() == Circuit::max_condition_bits) {
      bits.name.fail("a condition on register " + in_quotes(bits.name.text) + " is above the limit of " +
                     counted(Circuit::max_condition_bits, "measured bit"));
    }
    condition.push_back({bit->first, ones.erase(bit->first - first) == 1});
    bit->second = measurements_.size();
  }
  if (!ones.empty()) condition.push_back({first + *ones.begin(), true});
  return condition;
}

std::vector<bool> Measurements::mid_circuit() const {
  std::vector<bool> is_mid_circuit(measurements_.size());
  std::unordered_map<Qubit, std::size_t> touched = touched_;
  for (std::size_t number = measurements_.size(); number-- > 0;) {
    const auto [qubit, bit] = measurements_[number];
    if (touched.at(qubit) <= number && read_.at(bit) <= number) continue;
    is_mid_circuit[number] = true;
    touched[qubit] = std::max(touched[qubit], number);
  }
  return is_mid_circuit;
}

}  // namespace coset::detail::qasm
