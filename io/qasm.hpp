#pragma once

#include <coset/io/input_error.hpp>
#include <coset/io/noise_model.hpp>
#include <coset/simulation/circuit.hpp>

#include <filesystem>
#include <string_view>

namespace coset {

/// Reads an OpenQASM 2 file. Qubits and bits are numbered across registers in the order of their declarations.
/// Barriers, delays and final measurements are left out. docs/formats.md has the details and the limits.
///
/// The circuit gets the rules of `noise`, and its opaque gates their channels.
///
/// Throws InputError, with the file, line and column if the file is wrong, and with the rule if that does not fit.
Circuit read_qasm(const std::filesystem::path& file, const NoiseModel& noise = {});

/// The same for a text. Errors call it "<text>", and its includes are relative to the working directory.
Circuit parse_qasm(std::string_view text, const NoiseModel& noise = {});

}  // namespace coset
