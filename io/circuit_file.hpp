#pragma once

#include <coset/io/input_error.hpp>
#include <coset/io/noise_model.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coset {

/// Whose phase OpenQASM 3's U, u2 and u3 have. It shows only under a control.
enum class UPhase : std::uint8_t { specification, qiskit };

struct ReadCircuitOptions {
  /// The circuit gets its rules, and opaque gates their channels.
  NoiseModel noise = {};
  /// A value for each `input` of OpenQASM 3. Real ones become the circuit's parameters.
  std::map<std::string, double, std::less<>> parameters = {};
  /// Detectors and logical observables of a Stim circuit, such as "D3" and "L0". The circuit ends in one more qubit for
  /// each, in this order, that holds its parity: Z on it has the value E[(-1)^parity].
  std::vector<std::string> detectors = {};
  /// Called with "SOURCE:LINE:COLUMN: CAUSE" for each thing that may not have been read as its author meant it.
  std::function<void(const std::string&)> on_warning = {};
  /// Without it, a file is refused where the choice changes its circuit.
  std::optional<UPhase> u_phase = {};
};

/// Reads a circuit in OpenQASM 2, OpenQASM 3 or Stim's format, which it recognizes from the content. docs/circuits.md
/// has the details and the limits.
///
/// Throws InputError, with the line and column if the file is wrong, and with the rule, parameter or detector if that
/// does not fit it.
Circuit read_circuit(const std::filesystem::path& file, const ReadCircuitOptions& options = {});

/// The same for a text. Errors call it "<text>", and its includes are relative to the working directory.
Circuit parse_circuit(std::string_view text, const ReadCircuitOptions& options = {});

}  // namespace coset
