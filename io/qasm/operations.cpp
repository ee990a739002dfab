#include <coset/io/qasm/operations.hpp>

#include <algorithm>

namespace coset::detail::qasm {

void Operations::reset(Qubit qubit, const Token& place) {
  touch({&qubit, 1});
  for_each_case(1, place, [&] { circuit_.reset(qubit); });
}

void Operations::measure(Qubit qubit, std::size_t bit, const Token& place) {
  const std::size_t number = measurements_.size();
  if (number < kept_.size() && kept_[number]) {
    for_each_case(1, place, [&] {
      circuit_.measure(qubit, bit);
      for (Choice& choice : choices_) choice.is_stale = choice.is_stale || std::ranges::count(choice.bits, bit) > 0;
    });
  } else {
    gates_.spend(cases_.size(), place);
    for (const std::vector<BitValue>& condition : cases_) read(condition, place);
  }
  touched_.try_emplace(qubit, 0);
  read_.try_emplace(bit, 0);
  measurements_.push_back({qubit, bit});
}

void Operations::begin_choice(const std::vector<std::size_t>& bits) {
  choices_.push_back({cases_, bits});
  conditions_ += bits.empty() ? 0 : 1;
}

bool Operations::begin_branch(const Cases& when, const Token& place) {
  cases_ = both(choices_.back().outer, when, place);
  return !cases_.empty();
}

void Operations::end_choice() {
  cases_ = std::move(choices_.back().outer);
  conditions_ -= choices_.back().bits.empty() ? 0 : 1;
  choices_.pop_back();
}

void Operations::read(std::span<const BitValue> condition, const Token& place) {
  if (std::ranges::any_of(choices_, &Choice::is_stale)) {
    place.fail("this is under a condition on a bit that has since been measured again; measure into another bit");
  }
  for (const BitValue wanted : condition) read_[wanted.bit] = measurements_.size();
}

void Operations::touch(std::span<const Qubit> qubits) {
  if (touched_.empty()) return;
  for (const Qubit qubit : qubits) {
    if (const auto found = touched_.find(qubit); found != touched_.end()) found->second = measurements_.size();
  }
}

std::vector<bool> Operations::mid_circuit() const {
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
