#include <coset/io/qasm/operations.hpp>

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

/// Both conditions at once. Throws InputError at `place` if that has too many cases.
Cases both(const Cases& first, const Cases& second, const Token& place) {
  constexpr std::string_view subject = "this condition, with those around it,";
  if (first.size() * second.size() > max_cases) {
    place.fail(above_limit(subject, max_cases, "case"));
  }
  Cases cases;
  for (const std::vector<BitValue>& outer : first) {
    for (const std::vector<BitValue>& inner : second) {
      std::vector<BitValue> all = outer;
      if (!add_to(all, inner)) continue;
      if (all.size() > Circuit::max_condition_bits) {
        place.fail(above_limit(subject, Circuit::max_condition_bits, "measured bit"));
      }
      cases.push_back(std::move(all));
    }
  }
  return cases;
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

Operations::Branch::Branch(Operations& operations, Branches& branches, const Cases& when, const Token& place)
    : operations_(operations),
      outer_cases_(std::exchange(operations.cases_, both(operations.cases_, when, place))),
      outer_conditions_(operations.conditions_),
      choice_(branches) {
  if (!branches.bits.empty() || when.empty()) ++operations.conditions_;
  operations.branches_.push_back(this);
}

Operations::Branch::~Branch() {
  operations_.cases_ = std::move(outer_cases_);
  operations_.conditions_ = outer_conditions_;
  operations_.branches_.pop_back();
}

void Operations::apply(const Channel& channel, const std::vector<Qubit>& qubits, const Token& place) {
  append(1, place, [&] { circuit_.apply(channel, qubits); });
}

void Operations::reset(Qubit qubit, const Token& place) {
  append(1, place, [&] { circuit_.reset(qubit); });
}

void Operations::measure(Qubit qubit, std::size_t bit, const Token& place) {
  append(1, place, [&] { circuit_.measure_unless_final(qubit, bit); });
  for (const Branch* branch : branches_) {
    if (std::ranges::count(branch->choice_.bits, bit) > 0) branch->choice_.is_stale = true;
  }
  if (cases_.size() > 1) fail_if_stale(place);  // the later cases would read the new outcome
}

void Operations::add_conditions(std::uint64_t gates, const Token& place) {
  if (cases_.empty()) {
    // In version 2 even such a gate keeps a measurement before it from being final, so it waits for a plain bit.
    if (!zero_bit_) zero_bit_ = version_ == 2 ? circuit_.add_bits(1).bits() - 1 : circuit_.add_parity({});
    circuit_.only_if({{*zero_bit_, true}});
  } else if (!cases_[0].empty()) {
    fail_if_stale(place);
    gates_.spend(gates * (cases_.size() - 1), place);
    circuit_.only_if(cases_[0]);
    for (std::size_t i = 1; i < cases_.size(); ++i) circuit_.or_if(cases_[i]);
  }
}

Value Operations::is_reached(const Token& place) const {
  fail_if_stale(place);
  Value any;
  for (const std::vector<BitValue>& condition : cases_) {
    Value all{Integer{1}};
    for (const auto [bit, value] : condition) {
      const Value holds =
          calculate(Operator::equal, Value::of_parity(circuit_.sources_of(bit)), {Integer{value}}, place);
      all = calculate(Operator::bit_and, std::move(all), holds, place);
    }
    any = calculate(Operator::bit_or, std::move(any), all, place);
  }
  return any;
}

void Operations::fail_if_stale(const Token& place) const {
  if (std::ranges::none_of(branches_, [](const Branch* branch) { return branch->choice_.is_stale; })) return;
  place.fail("this is under a condition on a bit that has since been measured again; measure into another bit");
}

}  // namespace coset::detail::qasm
