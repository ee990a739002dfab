#pragma once

#include <coset/io/input_error.hpp>
#include <coset/simulation/circuit.hpp>

#include <filesystem>
#include <string_view>

namespace coset {

/// Reads an OpenQASM 2 file. Qubits are numbered across registers in the order of their declarations. Barriers, delays
/// and final measurements are left out. docs/formats.md has the details and the limits.
///
/// Throws InputError, with the file, line and column, if the file is wrong or the circuit is not unitary.
Circuit read_qasm(const std::filesystem::path& file);

/// The same for a text. Errors call it "<text>", and its includes are relative to the working directory.
Circuit parse_qasm(std::string_view text);

}  // namespace coset
