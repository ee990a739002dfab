// The settings of a run as a group.
#pragma once

#include <coset/io/hdf5/file.hpp>
#include <coset/io/result_file.hpp>

namespace coset::detail::hdf5 {

/// Those of the settings themselves, or else of their options.
const PauliSum& overlap_strings_of(const RunSettings& settings);

/// Throws std::invalid_argument if a sum or the state does not fit `settings.qubits`.
void write_settings(const Group& group, const RunSettings& settings);

/// A name that may be absent leaves its setting at the default. Throws Error.
RunSettings read_settings(const Group& group);

}  // namespace coset::detail::hdf5
