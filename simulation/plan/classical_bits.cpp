#include <coset/core/bits.hpp>
#include <coset/simulation/plan/classical_bits.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace coset::detail {

ClassicalBits::ClassicalBits(const Circuit& circuit, QubitNumbering& numbering, GateList& out)
    : circuit_(circuit), numbering_(numbering), out_(out) {
  for (std::size_t position = 0; position < circuit.size() && circuit.bits() > 0; ++position) {
    for (const BitValue read : circuit[position].condition) last_reader_[read.bit] = position;
  }
}

void ClassicalBits::begin_gate(std::size_t position) {
  if (circuit_.bits() == 0) return;
  position_ = position;
  const GateView gate = circuit_[position];
  controls_.clear();
  never_acts_ = false;
  for (const auto [bit, value] : gate.condition) {
    if (const auto holder = holders_.find(bit); holder != holders_.end()) {
      controls_.push_back({holder->second, value});
    } else {
      never_acts_ = never_acts_ || value;
    }
  }
  if (!gate.bit) return;
  overwrites_bit_ = holders_.contains(*gate.bit);
  const auto reader = last_reader_.find(*gate.bit);
  if (!overwrites_bit_ && reader != last_reader_.end() && reader->second > position) {
    reset(out_, holders_[*gate.bit] = numbering_.add_hidden());
  }
}

void ClassicalBits::reset(GateList& body, Qubit qubit) {
  static const Channel to_zero = Channel::amplitude_damping(1);
  body.apply(to_zero, {&qubit, 1});
}

void ClassicalBits::measure(GateList& body, Qubit qubit) const {
  static const Channel collapse = Channel::dephasing(0.5);
  body.apply(collapse, {&qubit, 1});
  const auto holder = holders_.find(circuit_[position_].bit.value());
  if (holder == holders_.end()) return;
  if (overwrites_bit_) reset(body, holder->second);
  body.cx(qubit, holder->second);
}

void ClassicalBits::append_conditioned(const GateList& body) {
  const GateView written = circuit_[position_];
  if (!never_acts_) {
    // One bit can control the body itself, unless the body may change it. Otherwise a flag takes the outcome.
    const bool needs_flag = controls_.size() != 1 || written.bit;
    const Control control = needs_flag ? Control{scratch(0), true} : controls_[0];
    if (needs_flag) {
      reset(out_, control.qubit);
      rotate_if(controls_, std::array{PauliFactor{control.qubit, Pauli::X}}, std::numbers::pi);
    }
    for (std::size_t gate = 0; gate < body.size(); ++gate) apply_if(control, body, body[gate]);
    if (needs_flag) discard(control.qubit);
  }
  for (const BitValue read : written.condition) {
    const auto holder = holders_.find(read.bit);
    if (holder == holders_.end() || last_reader_.at(read.bit) > position_) continue;
    discard(holder->second);
    holders_.erase(holder);
  }
}

Qubit ClassicalBits::scratch(std::size_t index) {
  while (index >= scratch_.size()) scratch_.push_back(numbering_.add_hidden());
  return scratch_[index];
}

void ClassicalBits::discard(Qubit qubit) {
  static const Channel forget = Channel::depolarizing(1);
  out_.apply(forget, {&qubit, 1});
}

// The projector on the controls' values is the mean of the products of their signed Z operators.
void ClassicalBits::rotate_if(std::span<const Control> controls, std::span<const PauliFactor> axis,
                              const Angle& angle) {
  const Angle share = angle * std::ldexp(1, -static_cast<int>(controls.size()));
  std::vector<PauliFactor> factors;
  for (std::uint64_t subset = 0; subset < std::uint64_t{1} << controls.size(); ++subset) {
    factors.assign(axis.begin(), axis.end());
    bool negated = false;
    for_each_bit(subset, [&](int i) {
      factors.push_back({controls[i].qubit, Pauli::Z});
      negated = negated != controls[i].value;
    });
    out_.rotate(factors, negated ? -share : share);
  }
}

void ClassicalBits::apply_if(Control control, const GateList& body, const LoweredGate& gate) {
  if (gate.kind == LoweredGate::Kind::channel) return apply_channel_if(control, body, gate);
  as_rotations(body, gate, [&](std::span<const PauliFactor> axis, double value) {
    Angle angle = value;
    if (gate.detail != 0) {
      const VaryingAngle& varying = body.varying_angles()[gate.detail - 1];
      angle.slopes = varying.angle.slopes;
      out_.set_first_entry(varying.first_entry);
    }
    if (!axis.empty()) rotate_if({&control, 1}, axis, angle);
  });
}

// The channel acts on scratch qubits, and its own are swapped there and back if the control holds.
void ClassicalBits::apply_channel_if(Control control, const GateList& body, const LoweredGate& gate) {
  std::vector<Qubit> qubits;
  std::vector<PauliFactor> probes;
  for (const auto [qubit, pauli] : body.factors(gate)) {
    const auto position = static_cast<std::size_t>(std::ranges::find(qubits, qubit) - qubits.begin());
    if (position == qubits.size()) qubits.push_back(qubit);
    probes.push_back({scratch(1 + position), pauli});
  }
  const auto swap_all = [&] {
    for (std::size_t i = 0; i < qubits.size(); ++i) {
      for (const Pauli pauli : {Pauli::X, Pauli::Y, Pauli::Z}) {
        rotate_if({&control, 1}, std::array{PauliFactor{qubits[i], pauli}, PauliFactor{scratch(1 + i), pauli}},
                  std::numbers::pi / 2);
      }
    }
  };
  const auto discard_all = [&] {
    for (std::size_t i = 0; i < qubits.size(); ++i) discard(scratch(1 + i));
  };
  discard_all();
  swap_all();
  out_.channel(body.part(gate), probes);
  swap_all();
  discard_all();
}

}  // namespace coset::detail
