#include <coset/simulation/pauli_string.hpp>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <utility>

namespace coset {
namespace {

constexpr std::string_view letters = "IXZY";  // by the value of Pauli
constexpr std::string_view blanks = " \t";

std::vector<PauliFactor> parse_factors(std::string_view text) {
  std::vector<PauliFactor> factors;
  for (std::size_t at = text.find_first_not_of(blanks); at < text.size(); at = text.find_first_not_of(blanks, at)) {
    const std::string_view word = text.substr(at, text.find_first_of(blanks, at) - at);
    at += word.size();
    if (word == "I") continue;
    const std::size_t letter = letters.find(word[0]);
    const char* const last = word.data() + word.size();
    Qubit qubit = 0;
    const auto [end, error] = std::from_chars(word.data() + 1, last, qubit);
    if (letter == std::string_view::npos || error != std::errc{} || end != last) {
      throw std::invalid_argument("'" + std::string(word) + "' in the Pauli string '" + std::string(text) +
                                  "' is not one of X, Y, Z or I with a qubit number, such as Z3");
    }
    factors.push_back({qubit, static_cast<Pauli>(letter)});
  }
  return factors;
}

}  // namespace

PauliString::PauliString(std::vector<PauliFactor> factors) : factors_(std::move(factors)) {
  std::sort(factors_.begin(), factors_.end());
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    const auto [qubit, pauli] = factors_[i];
    if (pauli > Pauli::Y)
      throw std::invalid_argument("qubit " + std::to_string(qubit) + " has no valid Pauli operator");
    if (i > 0 && factors_[i - 1].qubit == qubit) {
      throw std::invalid_argument("qubit " + std::to_string(qubit) + " appears twice in one Pauli string");
    }
  }
  std::erase_if(factors_, [](PauliFactor factor) { return factor.pauli == Pauli::I; });
}

PauliString::PauliString(std::string_view text) : PauliString(parse_factors(text)) {}

Pauli PauliString::operator[](Qubit qubit) const {
  const auto found = std::lower_bound(factors_.begin(), factors_.end(), PauliFactor{qubit, Pauli::I});
  return found != factors_.end() && found->qubit == qubit ? found->pauli : Pauli::I;
}

std::string to_string(PauliStringView string) {
  if (string.empty()) return "I";
  std::string text;
  for (const auto [qubit, pauli] : string) {
    if (!text.empty()) text += ' ';
    text += letters.at(static_cast<std::size_t>(pauli));
    text += std::to_string(qubit);
  }
  return text;
}

std::string to_string(const PauliString& string) { return to_string(string.factors()); }

}  // namespace coset
