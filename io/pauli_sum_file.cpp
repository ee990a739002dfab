// parse_pauli_sum is in sums/layout.cpp, so that what needs only text does not link HDF5.
#include <coset/io/pauli_sum_file.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/result_file.hpp>
#include <coset/io/sums/layouts.hpp>
#include <coset/io/text/source_text.hpp>

#include <sstream>
#include <utility>

namespace coset {

PauliSum read_pauli_sum(const std::filesystem::path& file, const ReadPauliSumOptions& options) {
  using detail::SourceText;
  if (!detail::is_hdf5_file(file)) {
    return detail::sums::read_any(SourceText::load(file, SourceText::Quoted::made_plain), options);
  }
  SavedResult saved = read_result(file);
  if (options.qubits && saved.sum.qubits() > *options.qubits) {
    throw InputError(file.string(), "its sum acts on qubit " + std::to_string(saved.sum.qubits() - 1) +
                                        ", but the circuit has " + detail::counted(*options.qubits, "qubit"));
  }
  if (options.on_warning && !saved.steps.empty() && saved.steps.back().dropped_l1 > 0) {
    std::ostringstream warning;
    warning << file.string() << ": its sum was truncated, with a dropped L1 of " << saved.steps.back().dropped_l1
            << "; add that to any error bound that comes from it";
    options.on_warning(warning.str());
  }
  return std::move(saved.sum);
}

}  // namespace coset
