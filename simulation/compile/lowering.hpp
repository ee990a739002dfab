#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/compile/qubit_numbering.hpp>
#include <coset/simulation/model/gate_list.hpp>

#include <cstddef>
#include <vector>

namespace coset::detail {

/// The derivative of the angle that has one entry of the gradient by one parameter.
struct ParameterUse {
  std::size_t entry;
  std::size_t parameter;
  double slope;
};

struct LoweringOptions {
  bool dense_gates = false;  ///< see PropagateOptions
  bool differentiates = false;
  bool is_followed = false;  ///< by another repeat or circuit, so that no measurement is final
};

struct LoweredCircuit {
  GateList gates;
  std::size_t gradient_entries = 0;
  MeteredVector<ParameterUse> parameter_uses;
  bool has_defined_gates = false;
  bool has_final_measurements = false;
};

/// Expands a circuit into rotations, Cliffords and channels, on qubits as `numbering` numbers them.
LoweredCircuit lower(const Circuit& circuit, QubitNumbering& numbering, LoweringOptions options = {});

}  // namespace coset::detail
