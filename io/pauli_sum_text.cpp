#include <coset/io/pauli_sum_text.hpp>

#include <coset/io/sums/layouts.hpp>
#include <coset/io/text/source_text.hpp>

namespace coset {

using detail::SourceText;

PauliSum read_pauli_sum(const std::filesystem::path& file, const ReadPauliSumOptions& options) {
  return detail::sums::read_any(SourceText::load(file, SourceText::Quoted::made_plain), options);
}

PauliSum parse_pauli_sum(std::string_view text, const ReadPauliSumOptions& options) {
  return detail::sums::read_any(SourceText("<text>", std::string(text), SourceText::Quoted::made_plain), options);
}

}  // namespace coset
