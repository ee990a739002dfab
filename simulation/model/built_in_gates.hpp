#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/model/gate_list.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace coset::detail {

/// One use of a built-in gate, and the list that its lowered form goes to.
struct BuiltInCall {
  GateList& out;
  std::span<const Qubit> qubits;
  std::span<const Angle> angles;
};

struct BuiltInGate {
  std::string_view name;
  GateSignature signature;
  /// Appends gates whose product is this one up to a phase.
  void (*lower)(const BuiltInCall&);
};

std::span<const BuiltInGate> built_in_gates();

/// The position of a gate in built_in_gates().
std::optional<std::size_t> find_built_in_gate(std::string_view name);

}  // namespace coset::detail
