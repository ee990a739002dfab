#pragma once

#include <coset/simulation/channel.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace coset {

/// Noise that goes with some gates of a circuit. See Circuit::add_noise.
struct NoiseRule {
  Channel channel;
  /// The names of the gates, which may include "rotation", "measure" and "reset". If empty, the rule is for every named
  /// gate and rotation that its channel fits.
  std::vector<std::string> gates = {};
  /// If not 0, only gates on this many qubits.
  std::size_t gate_qubits = 0;
  /// If not empty, only gates on just these qubits, in this order.
  std::vector<Qubit> on = {};
  /// Where the channel acts. If empty, a channel on one qubit acts on each of the gate's, and any other on all of them.
  std::vector<Qubit> targets = {};
  /// Whether the channel comes before the gate, as a readout error does, and not after it.
  bool before = false;
};

}  // namespace coset
