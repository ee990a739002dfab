#include <coset/simulation/plan/gate_list.hpp>

#include <array>
#include <cmath>

namespace coset::detail {

void GateList::rotate(std::span<const PauliFactor> axis, double angle) {
  const double cos = std::cos(angle);
  const double sin = std::sin(angle);
  if (std::abs(cos) < clifford_tolerance) {
    append(LoweredGate::Kind::quarter_turns, axis, angle, sin > 0 ? 1 : 3);
  } else if (std::abs(sin) >= clifford_tolerance) {
    append(LoweredGate::Kind::rotation, axis, angle);
  } else if (cos < 0) {
    append(LoweredGate::Kind::quarter_turns, axis, angle, 2);
  }
}

void GateList::hadamard(Qubit qubit) { append(LoweredGate::Kind::hadamard, std::array{PauliFactor{qubit, Pauli::Y}}); }

void GateList::cx(Qubit control, Qubit target) {
  append(LoweredGate::Kind::cx, std::array{PauliFactor{control, Pauli::Z}, PauliFactor{target, Pauli::X}});
}

void GateList::shrink_to(std::size_t size) {
  if (size >= gates_.size()) return;
  factors_.resize(gates_[size].first_factor);
  gates_.resize(size);
}

void GateList::append(LoweredGate::Kind kind, std::span<const PauliFactor> factors, double angle, int turns) {
  gates_.push_back({kind, static_cast<std::uint8_t>(turns), static_cast<std::uint32_t>(factors.size()), factors_.size(),
                    angle, source_});
  factors_.insert(factors_.end(), factors.begin(), factors.end());
}

}  // namespace coset::detail
