#include <coset/io/qasm/operations.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail::qasm {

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
