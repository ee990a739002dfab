// The reader of each format of circuits. They take the opaque gates of a noise model, and none of its rules.
#pragma once

#include <coset/io/circuit_file.hpp>
#include <coset/io/circuits/program.hpp>
#include <coset/io/text/source_text.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace coset::detail {

inline constexpr std::size_t max_file_qubits = 1'000'000;

/// Bounds the recursion of the readers.
inline constexpr std::size_t max_block_depth = 256;

struct CircuitSource {
  SourceText text;
  std::filesystem::path file = {};  ///< empty if the text is from none
  /// The most gates that it may expand to. The other limits on a reader's work are in proportion.
  std::uint64_t max_gates = Circuit::max_expanded_gates;
};

/// Recognizes the format. Values for inputs that the circuit lacks are ignored.
Program read_program(const CircuitSource& source, const ReadCircuitOptions& options);
Program read_program(const std::filesystem::path& file, const ReadCircuitOptions& options);

namespace qasm {
Program read(const CircuitSource& source, const ReadCircuitOptions& options);

/// Circuit's name for the gate that some tool calls `name`, such as "cx" for "cnot". Any other name stays as it is.
std::string_view built_in_name(std::string_view name);

/// The value of an angle such as "-pi/4", where "1/5" is 0.2. Throws InputError.
double parse_angle(std::string_view text);
}  // namespace qasm

namespace stim {
Program read(const CircuitSource& source, const ReadCircuitOptions& options);
bool starts_with_instruction(std::string_view text);

/// Whether `name` is like "D3" or "L0".
bool is_detector_name(std::string_view name);
}  // namespace stim

}  // namespace coset::detail
