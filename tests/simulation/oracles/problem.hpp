// What the oracles take: circuits with no definitions and no noise rules, whose channels are known.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <map>
#include <optional>
#include <vector>

#include "known_channels.hpp"

namespace coset::test {

struct NoisyCircuit {
  NoisyCircuit(Circuit gates) : circuit(std::move(gates)) {}  // NOLINT(google-explicit-constructor)

  NoisyCircuit& apply(const KnownChannel& channel, const std::vector<Qubit>& qubits);

  /// Appends a gate of another circuit, without its condition. `angles` stand in for its own.
  NoisyCircuit& copy_gate(const NoisyCircuit& other, std::size_t position, const std::vector<double>& angles);

  /// Null for a gate that is not a channel, a reset or a measurement. The operators of a measurement are those of the
  /// outcomes 0 and 1.
  const KnownChannel* channel_at(std::size_t position) const;

  Circuit circuit;
  std::map<std::size_t, KnownChannel> channels;  ///< by the position of their gates
};

struct Problem {
  NoisyCircuit noisy;
  PauliSum observable;
  PropagateOptions options = {};  ///< without `prepare`
  std::optional<NoisyCircuit> prepare = {};

  PropagateOptions all_options() const;

  /// Those of `prepare` come first.
  std::vector<double> angles() const;
  Problem with_angles(const std::vector<double>& angles) const;
};

/// A NoiseRule with a known channel.
struct KnownRule {
  KnownChannel known;
  NoiseRule rule;
};

/// `written` as the comments of Circuit say that it acts, once it has these rules: each defined gate is replaced by its
/// body, and the noise stands in its place as channels.
NoisyCircuit spell_out(const NoisyCircuit& written, const std::vector<GateDefinition>& definitions,
                       const std::vector<KnownRule>& rules = {});

}  // namespace coset::test
