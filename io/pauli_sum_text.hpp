#pragma once

#include <coset/io/input_error.hpp>
#include <coset/simulation/pauli_sum.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>

namespace coset {

struct ReadPauliSumOptions {
  /// The width of the circuit that the sum is for. A factor outside it is an error, with its line and column.
  std::optional<std::size_t> qubits = {};
};

/// Reads a sum such as "0.5 X0 Y3 - 2 Z1". A new line starts a new term. Terms keep their order and are not merged.
/// docs/formats.md lists the spellings.
///
/// Throws InputError, with the line and column, if the text is wrong, ambiguous or has no term. Errors call it
/// "<text>".
PauliSum parse_pauli_sum(std::string_view text, const ReadPauliSumOptions& options = {});

/// The same for the text in a file.
PauliSum read_pauli_sum(const std::filesystem::path& file, const ReadPauliSumOptions& options = {});

}  // namespace coset
