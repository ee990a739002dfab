// Reads a Pauli sum that is written as a formula.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <optional>

namespace coset::detail::sums {
namespace {

class FormulaReader {
 public:
  FormulaReader(Scanner text, Terms& terms) : text_(text), terms_(terms) {}

  /// Reads terms, each times `factor`, up to the end of the text, or to a ')' if `depth` brackets are open.
  void read_sum(Coefficient factor, std::size_t depth) {
    if (depth > max_depth) text_.fail("brackets nest deeper than the limit of " + counted(max_depth, "level"));
    const auto at_bracket = [&] { return depth > 0 && text_.peek() == ')'; };
    for (text_.skip_blank_lines(); !text_.at_end() && !at_bracket(); text_.skip_blank_lines()) {
      read_term(factor, depth, true);
      while (!text_.at_line_end() && !at_bracket()) {
        if (!text_.at_sign()) fail_after_term();
        read_term(factor, depth, false);
      }
    }
  }

 private:
  void read_term(Coefficient factor, std::size_t depth, bool starts_line) {
    const std::size_t start = text_.offset();
    factor *= read_signs(starts_line);
    const std::size_t number = text_.offset() + (text_.at_sign() ? 1 : 0);
    if (const std::optional<Coefficient> coefficient = accept_coefficient(text_)) {
      factor *= *coefficient;
      if (text_.at_line_end() || text_.at_sign() || text_.peek() == ')') {
        check_constant(start, number, starts_line);
        return terms_.end_term(factor, number);
      }
      if (!text_.accept(',') && !text_.accept(';')) accept_product_sign(text_);
    }
    if (at_inner_sum()) {
      text_.take(1);
      read_sum(factor, depth + 1);
      return text_.expect(')');
    }
    terms_.read_string(text_);
    terms_.end_term(factor, number);
  }

  /// An operator, and then perhaps one more sign. An operator after a term may end the line. A sign that touches a
  /// number is left to it, since that of "-1+2j" is only for the real part.
  double read_signs(bool starts_line) {
    double sign = 1;
    const Scanner start = text_;
    for (int count = 0; count < 2 && text_.at_sign() && decimal_length(text_.rest().substr(1)) == 0; ++count) {
      if (text_.peek() == '-') sign = -sign;
      text_.take(1);
      if (count == 0 && !starts_line) text_.skip_blank_lines();
    }
    if (text_.at_line_end()) start.fail("no term follows this sign");
    return sign;
  }

  /// Whether a bracket opens that holds more than factors.
  bool at_inner_sum() const {
    if (text_.peek() != '(') return false;
    for (std::size_t ahead = 1, open = 1; open > 0; ++ahead) {
      const char next = text_.peek(ahead);
      const char before = text_.peek(ahead - 1);
      const bool starts_number = open == 1 && is_digit(next) && (before == '(' || before == ' ');
      if (next == '\n' || next == '+' || next == '-' || starts_number) return true;
      if (next == '(' || next == '[') ++open;
      if (next == ')' || next == ']') --open;
    }
    return false;
  }

  /// Whether the sign at `offset` has a space on one side only, as in "Z0 -0.5", and so may be no operator.
  bool is_lopsided(std::size_t offset) const {
    return (text_.char_at(offset - 1) == ' ') != (text_.char_at(offset + 1) == ' ');
  }

  /// A number with no string is a multiple of the identity, unless it could be the coefficient of its neighbour.
  void check_constant(std::size_t start, std::size_t number, bool starts_line) const {
    if (text_.at_line_end()) {
      if (!starts_line && !is_lopsided(start)) return;
    } else {
      Scanner next = text_;
      next.take(1);
      if (!text_.at_sign() || !is_lopsided(text_.offset()) || !is_letter(next.peek())) return;
    }
    text_.source().fail(number,
                        "this number has no Pauli string; put a coefficient before its string, as in '-0.5 Z0', "
                        "and write a constant as '0.5 I'");
  }

  [[noreturn]] void fail_after_term() const {
    if (decimal_length(text_.rest()) > 0) {
      text_.fail("a coefficient goes before its string, and a new term needs '+', '-' or a new line");
    }
    text_.fail_expected("'+', '-' or the end of the line");
  }

  Scanner text_;
  Terms& terms_;
};

}  // namespace

void read_formula(Scanner text, Terms& terms) { FormulaReader(text, terms).read_sum(1, 0); }

}  // namespace coset::detail::sums
