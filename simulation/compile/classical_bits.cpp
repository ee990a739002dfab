#include <coset/core/bits.hpp>
#include <coset/simulation/compile/classical_bits.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unordered_set>
#include <utility>

namespace coset::detail {

std::set<std::size_t> final_measurements(const Circuit& circuit) {
  std::size_t first = circuit.bits() == 0 ? circuit.size() : 0;
  while (first < circuit.size() && !circuit[first].is_ignored_if_final) ++first;
  std::set<std::size_t> finals;
  std::unordered_set<Qubit> used;
  std::unordered_set<std::size_t> read;
  // A gate that waits for the parity of no bits is there only for its entries of the gradient.
  const auto is_always_zero = [&](std::size_t bit) { return !read.contains(bit) && circuit.sources_of(bit).empty(); };
  for (std::size_t position = circuit.size(); position-- > first;) {
    const GateView gate = circuit[position];
    if (gate.condition.size() == 1 && gate.condition[0].value && is_always_zero(gate.condition[0].bit)) continue;
    if (gate.is_ignored_if_final && !used.contains(gate.qubits[0]) && !read.contains(gate.bit.value())) {
      finals.insert(position);
    } else {
      used.insert(gate.qubits.begin(), gate.qubits.end());
    }
    for (const BitValue wanted : gate.condition) {
      if (!read.insert(wanted.bit).second) continue;
      for (const std::size_t source : circuit.sources_of(wanted.bit)) read.insert(source);
    }
  }
  return finals;
}

ClassicalBits::ClassicalBits(const Circuit& circuit, QubitNumbering& numbering, GateList& out)
    : circuit_(circuit), numbering_(numbering), out_(out) {
  if (circuit.bits() > 0) find_readers();
}

void ClassicalBits::find_readers() {
  std::unordered_map<std::size_t, std::size_t> last_writer;              // by bit
  std::unordered_map<std::size_t, Parity*> current;                      // by the bit that holds it
  std::unordered_map<std::size_t, std::vector<std::size_t>> dependents;  // by bit: those of `current` that use it
  for (std::size_t position = 0; position < circuit_.size(); ++position) {
    const GateView gate = circuit_[position];
    for (const auto [bit, value] : gate.condition) {
      last_reader_[bit] = position;
      if (const auto known = current.find(bit); known != current.end()) {
        known->second->last_reader = position;
        continue;
      }
      const std::vector<std::size_t> sources = circuit_.sources_of(bit);
      if (sources == std::vector{bit}) continue;
      Parity* const parity = current[bit] = &parities_.emplace_back(Parity{bit, position});
      first_read_by_[position].push_back(parity);
      for (const std::size_t source : sources) {
        dependents[source].push_back(bit);
        const auto writer = last_writer.find(source);
        if (writer == last_writer.end()) continue;
        if (circuit_[writer->second].condition.empty()) {
          fed_by_[writer->second].push_back(parity);
        } else {
          parity->held_bits.push_back(source);
          last_reader_[source] = position;
        }
      }
    }
    if (!gate.bit) continue;
    last_writer[*gate.bit] = position;
    for (const std::size_t bit : std::exchange(dependents[*gate.bit], {})) current.erase(bit);
  }
}

Qubit ClassicalBits::holder_of(Parity& parity) {
  if (!parity.holder) reset(out_, parity.holder.emplace(numbering_.add_hidden()));
  return *parity.holder;
}

// Adds the bits that no measurement has added. From here on the parity is read as any other bit is.
void ClassicalBits::complete(Parity& parity) {
  for (const std::size_t bit : parity.held_bits) out_.cx(holders_.at(bit), holder_of(parity));
  if (parity.holder) holders_[parity.bit] = *parity.holder;
  last_reader_[parity.bit] = parity.last_reader;
}

void ClassicalBits::release(std::size_t bit) {
  const auto holder = holders_.find(bit);
  if (holder == holders_.end() || last_reader_.at(bit) > position_) return;
  discard(holder->second);
  holders_.erase(holder);
}

void ClassicalBits::begin_gate(std::size_t position) {
  if (circuit_.bits() == 0) return;
  position_ = position;
  if (const auto first = first_read_by_.find(position); first != first_read_by_.end()) {
    for (Parity* parity : first->second) complete(*parity);
  }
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

void ClassicalBits::measure(GateList& body, Qubit qubit) {
  static const Channel collapse = Channel::dephasing(0.5);
  body.apply(collapse, {&qubit, 1});
  if (const auto fed = fed_by_.find(position_); fed != fed_by_.end()) {
    for (Parity* parity : fed->second) body.cx(qubit, holder_of(*parity));
  }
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
  for (const BitValue read : written.condition) release(read.bit);
  if (const auto first = first_read_by_.find(position_); first != first_read_by_.end()) {
    for (const Parity* parity : first->second)
      std::ranges::for_each(parity->held_bits, [&](auto bit) { release(bit); });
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
