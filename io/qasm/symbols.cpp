#include <coset/io/qasm/symbols.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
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
  if (value.text.size() > max_digits) value.fail(above_limit("the number", max_digits, "digit"));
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

/// The bit of the circuit whose outcome `value` is, if there is one.
std::optional<std::size_t> sole_bit_of(const Value& value) {
  const Outcomes* table = value.outcomes();
  if (table == nullptr || table->values != std::vector<Integer>{0, 1} || table->parities[0].size() > 1) return {};
  return table->parities[0][0];
}

}  // namespace

Selection Selection::of_list(const Token& name, std::vector<std::size_t> elements) {
  const std::size_t size = elements.size();
  return {name, 0, size, false, 1, std::make_shared<const std::vector<std::size_t>>(std::move(elements))};
}

std::size_t broadcast_turns(std::span<const Selection> operands) {
  const Selection* first = nullptr;
  for (const Selection& operand : operands) {
    if (operand.is_single) continue;
    if (first == nullptr) first = &operand;
    if (operand.size != first->size) {
      operand.name.fail(fmt::format("registers in one statement must have one size, but {} has {} and {} has {}",
                                    in_quotes(first->name.text), with_commas(first->size), in_quotes(operand.name.text),
                                    with_commas(operand.size)));
    }
  }
  return first == nullptr ? 1 : first->size;
}

Symbols::Scope::Scope(Symbols& symbols, bool hides_locals)
    : symbols_(symbols), outer_first_visible_(symbols.first_visible_) {
  if (hides_locals) symbols.first_visible_ = symbols.scopes_.size();
  symbols.scopes_.emplace_back();
}

Symbols::Scope::~Scope() {
  symbols_.scopes_.pop_back();
  symbols_.first_visible_ = outer_first_visible_;
}

Symbol& Symbols::declare(Symbol symbol) {
  const Token name = symbol.name;
  const auto [place, is_new] = scopes_.back().try_emplace(name.text, std::move(symbol));
  if (!is_new) name.fail(fmt::format("{} is already declared at {}", in_quotes(name.text), place->second.name.place()));
  return place->second;
}

Symbol* Symbols::find_local(std::string_view name) {
  for (std::size_t scope = scopes_.size(); scope-- > first_visible_;) {
    if (const auto found = scopes_[scope].find(name); found != scopes_[scope].end()) return &found->second;
  }
  return nullptr;
}

Symbol* Symbols::find(std::string_view name) {
  if (Symbol* local = find_local(name)) return local;
  const auto found = scopes_[0].find(name);
  return found == scopes_[0].end() ? nullptr : &found->second;
}

std::size_t Bits::add(std::size_t count, const Token& place) {
  const std::size_t first = circuit_.bits();
  if (count > max_bits - std::min(first, max_bits)) place.fail(past_limit("this", max_bits, "bit"));
  circuit_.add_bits(count);
  return first;
}

Value Bits::read(const Selection& bits) const {
  if (bits.size > max_file_qubits) {
    bits.name.fail(
        fmt::format("arithmetic on more than {} is not supported; take a slice", counted(max_file_qubits, "bit")));
  }
  std::vector<Value> digits(bits.size);
  for (std::size_t i = 0; i < bits.size; ++i) {
    if (const auto found = values_.find(bits[i]); found != values_.end()) digits[i] = found->second;
  }
  Value number = bits.size == 1 ? digits[0] : Value::of_digits(std::move(digits), bits.name);
  number.width = bounded_width(bits.size);
  return number;
}

void Bits::write(const Selection& bits, const Value& value) {
  const Value stored = convert(value, {Type::Base::bit, bits.size}, bits.name);
  keep(stored);
  for (std::size_t i = 0; i < bits.size; ++i) values_[bits[i]] = stored.digit(i, bits.name);
}

void Bits::keep(const Value& value) {
  for (const std::size_t bit : value.bits()) kept_.insert(bit);
}

std::size_t Bits::take_outcome(std::size_t bit, bool is_conditional, const Token& place) {
  const auto [entry, is_new] = values_.try_emplace(bit);
  Value& value = entry->second;
  if (const std::optional<std::size_t> own = sole_bit_of(value); own && !kept_.contains(*own)) return *own;
  if (is_conditional && (value.integer() == nullptr || *value.integer() != 0)) {
    place.fail("under a condition, a measurement into a bit that was set to 1 or copied is not supported");
  }
  const std::size_t target = is_new ? bit : add(1, place);
  value = Value::of_parity({target});
  return target;
}

std::optional<Branches> Bits::compare(const Selection& bits, const Token& number) const {
  std::set<std::size_t> ones = ones_of(number);
  if (!ones.empty() && *ones.rbegin() >= bits.size) {
    number.fail(
        fmt::format("the decimal number {} does not fit in {}", in_quotes(number.text), counted(bits.size, "bit")));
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
    const std::optional<std::size_t> own = sole_bit_of(bit->second);
    if (!own || !seen.insert(*own).second) return {};
    if (wanted.size() == Circuit::max_condition_bits) {
      bits.name.fail(above_limit("a condition on register " + in_quotes(bits.name.text), Circuit::max_condition_bits,
                                 "measured bit"));
    }
    wanted.push_back({*own, is_one});
  }
  return can_hold && ones.empty() ? branches_on(wanted) : branches_on(Value{}, {}, number);
}

Branches Bits::test(const Value& value, const Token& place) {
  std::vector<std::size_t> columns;
  for (const Parity& parity : value.outcomes() != nullptr ? value.outcomes()->parities : std::vector<Parity>()) {
    if (parity.size() > 1 && !parity_bits_.contains(parity)) parity_bits_[parity] = circuit_.add_parity(parity);
    columns.push_back(parity.size() > 1 ? parity_bits_[parity] : parity[0]);
  }
  return branches_on(value, columns, place);
}

}  // namespace coset::detail::qasm
