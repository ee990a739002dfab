#pragma once

#include <coset/simulation/engine/host/instruction_set.hpp>
#include <coset/simulation/gradient.hpp>
#include <coset/simulation/propagate.hpp>

#include <cstddef>

namespace coset::detail {

/// Overrides the engine's own choices, for tests and measurements. No result depends on them.
struct EngineOverrides {
  /// Runs the portable Kokkos kernels in place of the tuned host path or the CUDA specializations.
  bool portable = false;
  /// If not 0, the most terms that one bin or tile may hold (at least 8). Small values force classes to be handed back.
  std::size_t room = 0;
  /// If not 0, the most gates in a window.
  std::size_t window_gates = 0;
  /// The loops of the tuned host path. The processor must have them.
  InstructionSet instructions = best_instruction_set();
  /// If not 0, how much a rank sends at a time.
  std::size_t chunk_bytes = 0;
  /// If not 0, PremergeSettings::position_bits. A fallback changes the rounding of a dense channel.
  int position_bits = 0;
};

/// coset::propagate with overrides.
template <class Space>
PropagateResult propagate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                          const PropagateOptions& options, const EngineOverrides& overrides);

/// coset::differentiate with overrides.
template <class Space>
GradientResult differentiate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options, const EngineOverrides& overrides);

}  // namespace coset::detail
