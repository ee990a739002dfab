#include <coset/io/pauli_sum_text.hpp>

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>
#include <coset/io/text/wording.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace coset {
namespace detail {
namespace {

std::optional<Pauli> pauli_of(char letter) {
  switch (to_lower(letter)) {
    case 'i':
      return Pauli::I;
    case 'x':
      return Pauli::X;
    case 'y':
      return Pauli::Y;
    case 'z':
      return Pauli::Z;
    default:
      return {};
  }
}

class SumParser {
 public:
  SumParser(const SourceText& source, const ReadPauliSumOptions& options)
      : source_(source), text_(source.text()), options_(options) {}

  PauliSum parse() && {
    for (skip_blank_lines(); at_ < text_.size(); skip_blank_lines()) {
      parse_term(true);
      while (!at_line_end()) {
        if (!at_sign()) fail_after_term();
        parse_term(false);
      }
    }
    if (sum_.empty()) throw InputError(source_.name(), "has no terms; expected one like '0.5 X0 Y3'");
    return std::move(sum_);
  }

 private:
  struct PlacedFactor {
    PauliFactor factor;
    std::size_t offset;
  };

  char char_at(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\n'; }
  char peek() const { return char_at(at_); }
  std::string_view rest() const { return text_.substr(at_); }
  bool at_line_end() const { return peek() == '\n'; }
  bool at_sign() const { return peek() == '+' || peek() == '-'; }
  bool at_number() const { return decimal_length(rest()) > 0; }

  std::string_view word() const {
    std::size_t end = at_;
    while (end < text_.size() && is_letter(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }

  /// Skips spaces and a comment, up to the end of the line.
  void skip_spaces() {
    while (peek() == ' ') ++at_;
    if (peek() == '#' && starts_with_spreadsheet_error(rest())) {
      source_.fail(at_, "a spreadsheet's error stands in place of a value");
    }
    if (peek() == '#' || rest().starts_with("//")) at_ = std::min(text_.find('\n', at_), text_.size());
  }

  void skip_blank_lines() {
    for (skip_spaces(); at_ < text_.size() && at_line_end(); skip_spaces()) ++at_;
  }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    skip_spaces();
    return true;
  }

  bool accept_product_sign() { return accept("*") || accept("@") || accept("·") || accept("×") || accept("⊗"); }

  /// Whether the sign at `offset` has a space on one side only, as in "Z0 -0.5", and so may be no operator.
  bool is_lopsided(std::size_t offset) const { return (text_[offset - 1] == ' ') != (char_at(offset + 1) == ' '); }

  void parse_term(bool starts_line) {
    const std::size_t start = at_;
    double coefficient = parse_signs(starts_line);
    const std::size_t number = at_;
    if (at_number()) {
      coefficient *= parse_coefficient();
      if (at_line_end() || at_sign()) {
        check_constant(start, number, starts_line);
        sum_.add(PauliStringView{}, coefficient);
        return;
      }
      if (!accept(",") && !accept(";")) accept_product_sign();
    }
    parse_string();
    sum_.add(PauliStringView(string_), coefficient);
  }

  /// An operator, and then perhaps the coefficient's own sign. An operator after a term may end the line.
  double parse_signs(bool starts_line) {
    double sign = 1;
    const std::size_t start = at_;
    for (int count = 0; count < 2 && at_sign(); ++count) {
      if (peek() == '-') sign = -sign;
      ++at_;
      skip_spaces();
      if (count == 0 && !starts_line) skip_blank_lines();
    }
    if (at_line_end()) source_.fail(start, "no term follows this sign");
    return sign;
  }

  double parse_coefficient() {
    const std::size_t start = at_;
    double value = parse_number();
    if (accept("/")) value /= parse_number();
    if (!std::isfinite(value)) source_.fail(start, "a coefficient must be finite");
    return value;
  }

  double parse_number() {
    const std::string_view digits = rest().substr(0, decimal_length(rest()));
    if (digits.empty()) fail_expected("a number");
    const std::optional<double> value = parse_decimal(digits);
    if (!value) source_.fail(at_, "the number " + in_quotes(digits) + " is too large");
    at_ += digits.size();
    if (peek() == ',' && digits_length(rest().substr(1)) > 0) {
      source_.fail(at_, "a comma in a number is ambiguous; use a decimal point, and no thousands separator");
    }
    if (word() == "j" || word() == "J" || (word() == "i" && digits_length(rest().substr(1)) == 0)) {
      source_.fail(at_, "a coefficient must be real");
    }
    skip_spaces();
    return *value;
  }

  /// A number with no string is a multiple of the identity, unless it could be the coefficient of its neighbour.
  void check_constant(std::size_t start, std::size_t number, bool starts_line) const {
    const bool is_ambiguous = at_line_end()
                                  ? starts_line || is_lopsided(start)
                                  : is_lopsided(at_) && is_letter(char_at(text_.find_first_not_of(' ', at_ + 1)));
    if (!is_ambiguous) return;
    source_.fail(number,
                 "this number has no Pauli string; put a coefficient before its string, as in '-0.5 Z0', "
                 "and write a constant as '0.5 I'");
  }

  /// Reads factors into `string_`.
  void parse_string() {
    string_.clear();
    if (accept_identity()) return;

    placed_.clear();
    do {
      parse_factor();
    } while (accept_product_sign() || is_letter(peek()));

    std::ranges::sort(placed_, {}, [](const PlacedFactor& f) { return std::pair(f.factor.qubit, f.offset); });
    for (std::size_t i = 0; i < placed_.size(); ++i) {
      const auto& [factor, offset] = placed_[i];
      if (i > 0 && factor.qubit == placed_[i - 1].factor.qubit) {
        source_.fail(offset, "qubit " + std::to_string(factor.qubit) +
                                 " appears twice in one term; terms are separated by '+', '-' or a new line");
      }
      if (factor.pauli != Pauli::I) string_.push_back(factor);
    }
  }

  /// Takes an "I" that is the whole string.
  bool accept_identity() {
    const std::size_t start = at_;
    if ((accept("I") || accept("i")) && (at_line_end() || at_sign())) return true;
    at_ = start;
    return false;
  }

  void parse_factor() {
    const std::size_t start = at_;
    const std::optional<Pauli> pauli = pauli_of(peek());
    if (!pauli || word().size() > 1) fail_not_a_factor();
    ++at_;

    std::string_view closing;
    if (accept("(")) {
      closing = ")";
    } else if (accept("[")) {
      closing = "]";
    } else if (peek() == '_') {
      ++at_;
    }
    const std::string_view digits = rest().substr(0, digits_length(rest()));
    if (digits.empty()) {
      source_.fail(start,
                   in_quotes(text_.substr(start, 1)) + " needs the number of its qubit right after it, as in 'Z0'");
    }
    at_ += digits.size();
    skip_spaces();
    if (!closing.empty() && !accept(closing)) fail_expected(in_quotes(closing));
    placed_.push_back({{checked_qubit(digits, start), *pauli}, start});
  }

  Qubit checked_qubit(std::string_view digits, std::size_t offset) const {
    const std::optional<std::uint64_t> qubit = parse_whole_number(digits);
    if (!qubit || *qubit >= std::numeric_limits<Qubit>::max()) {
      source_.fail(offset, "the qubit number " + in_quotes(digits) + " is too large");
    }
    if (options_.qubits && *qubit >= *options_.qubits) {
      source_.fail(offset, "qubit " + std::to_string(*qubit) + " is outside the circuit, which has " +
                               counted(*options_.qubits, "qubit") + ", numbered from 0");
    }
    return static_cast<Qubit>(*qubit);
  }

  [[noreturn]] void fail_expected(const std::string& what) const {
    source_.fail(at_, "expected " + what + ", but found " +
                          (word().empty() ? source_.describe_character(at_) : in_quotes(word())));
  }

  [[noreturn]] void fail_not_a_factor() const {
    const std::string_view letters = word();
    if (names_non_finite(letters)) source_.fail(at_, "a coefficient must be finite");
    if (!letters.empty() && std::ranges::all_of(letters, [](char c) { return pauli_of(c).has_value(); })) {
      source_.fail(at_, "the label " + in_quotes(letters) +
                            " does not say which end is qubit 0; give each operator its qubit, as in 'X0 Z2'");
    }
    fail_expected("a Pauli operator such as X0, Y1 or Z2");
  }

  [[noreturn]] void fail_after_term() const {
    if (at_number())
      source_.fail(at_, "a coefficient goes before its string, and a new term needs '+', '-' or a new line");
    fail_expected("'+', '-' or the end of the line");
  }

  const SourceText& source_;
  std::string_view text_;
  ReadPauliSumOptions options_;
  std::size_t at_ = 0;
  PauliSum sum_;

  // The present term.
  std::vector<PlacedFactor> placed_;
  std::vector<PauliFactor> string_;
};

}  // namespace
}  // namespace detail

PauliSum parse_pauli_sum(std::string_view text, const ReadPauliSumOptions& options) {
  return detail::SumParser(detail::SourceText("<text>", std::string(text)), options).parse();
}

PauliSum read_pauli_sum(const std::filesystem::path& file, const ReadPauliSumOptions& options) {
  return detail::SumParser(detail::SourceText::load(file), options).parse();
}

}  // namespace coset
