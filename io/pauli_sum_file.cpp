// parse_pauli_sum is in sums/layout.cpp, so that what needs only text does not link HDF5.
#include <coset/io/pauli_sum_file.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/result_file.hpp>
#include <coset/io/sums/layouts.hpp>
#include <coset/io/text/source_text.hpp>

namespace coset {

PauliSum read_pauli_sum(const std::filesystem::path& file, const ReadPauliSumOptions& options) {
  using detail::SourceText;
  if (!detail::is_hdf5_file(file)) {
    return detail::sums::read_any(SourceText::load(file, SourceText::Quoted::made_plain), options);
  }
  PauliSum sum = read_result(file).sum;
  if (!options.qubits || sum.qubits() <= *options.qubits) return sum;
  throw InputError(file.string(), "its sum acts on qubit " + std::to_string(sum.qubits() - 1) +
                                      ", but the circuit has " + detail::counted(*options.qubits, "qubit"));
}

}  // namespace coset
