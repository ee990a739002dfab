// Reads a Pauli sum that is written as a formula, and multiplies out its brackets.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace coset::detail::sums {
namespace {

/// A number times operators, which are in the order of their product. A qubit may have several.
struct Product {
  Coefficient coefficient;
  std::vector<PauliFactor> factors;
  std::size_t offset;

  /// Multiplies the operators on each qubit, which leaves a Pauli string.
  void reduce() {
    if (std::ranges::adjacent_find(factors, std::greater_equal(), &PauliFactor::qubit) == factors.end()) return;
    std::ranges::stable_sort(factors, {}, &PauliFactor::qubit);
    std::size_t kept = 0;
    for (const PauliFactor factor : factors) {
      if (kept == 0 || factors[kept - 1].qubit != factor.qubit) {
        factors[kept++] = factor;
      } else if (const unsigned power_of_i = multiply_paulis(factors[kept - 1].pauli, factor.pauli); power_of_i == 0) {
        --kept;
      } else {
        coefficient *= Coefficient(0, power_of_i == 1 ? 1 : -1);
      }
    }
    factors.resize(kept);
  }
};

using Products = std::vector<Product>;

/// Each of `left` times each of `right`, with equal strings summed so that a power stays small.
Products multiplied_out(const Products& left, const Products& right) {
  Products result;
  std::map<std::vector<PauliFactor>, std::size_t> places;
  for (const Product& a : left) {
    for (const Product& b : right) {
      Product product{a.coefficient * b.coefficient, a.factors, b.offset};
      product.factors.insert(product.factors.end(), b.factors.begin(), b.factors.end());
      product.reduce();
      const auto [place, is_new] = places.try_emplace(product.factors, result.size());
      if (is_new) {
        result.push_back(std::move(product));
      } else {
        result[place->second].coefficient += product.coefficient;
      }
    }
  }
  return result;
}

class FormulaReader {
 public:
  FormulaReader(Scanner text, Terms& terms)
      : text_(text), terms_(terms), work_left_(most_expanded + (4 * static_cast<double>(text.rest().size()))) {}

  /// Reads up to the end of the text, and hands over each term as it ends. If `depth` brackets are open, it reads up
  /// to one that closes, and returns the terms.
  Products read_sum(std::size_t depth) {
    check_depth(text_, depth);
    Products sum;
    for (bool starts_line = true;; starts_line = false) {
      for (skip_markup(text_); text_.at_line_end() && !text_.at_end(); skip_markup(text_)) {
        text_.skip_blank_lines();
        starts_line = true;
      }
      if (text_.at_end() || (depth > 0 && std::string_view(")]}").find(text_.peek()) != std::string_view::npos)) break;
      if (!starts_line && !text_.at_sign()) fail_after_term();
      for (Product& product : read_term(depth, starts_line)) {
        product.reduce();
        if (depth == 0) {
          terms_.add(product.factors, product.coefficient, product.offset);
        } else {
          sum.push_back(std::move(product));
        }
      }
    }
    return sum;
  }

 private:
  /// The terms and operators that products may make, beyond a few for each character of the text.
  static constexpr std::uint64_t most_expanded = 4'000'000;

  Products read_term(std::size_t depth, bool starts_line) {
    const std::size_t start = text_.offset();
    const double sign = read_signs(starts_line);
    const std::size_t number = text_.offset() + (text_.at_sign() ? 1 : 0);
    const std::optional<Coefficient> coefficient = accept_coefficient(text_);
    Products term = {{sign * coefficient.value_or(1), {}, number}};
    const std::size_t labels_before = terms_.labels();
    std::size_t operator_factors = 0;
    for (bool is_first = !coefficient || text_.accept(',') || text_.accept(';');; is_first = false) {
      skip_markup(text_);
      if (!is_first && text_.accept('/')) {
        divide(term, depth);
        continue;
      }
      const bool may_be_number = is_first ? !coefficient : accept_product_sign(text_);
      if (!is_first && !may_be_number && !at_operator(text_) && text_.peek() != '(' && text_.peek() != '[') break;
      const Scanner at_factor = text_;
      const std::size_t strings_before = strings_;
      if (pauli_of(text_.peek())) {
        multiply_by_string(term);
      } else {
        multiply(term, read_factor(depth, may_be_number));
      }
      if (strings_ > strings_before) {
        ++operator_factors;
      } else if (!may_be_number) {  // as in "0.512(3)", whose brackets hold an uncertainty
        at_factor.fail(operator_factors > 0 ? misplaced_coefficient : "a second number needs '*' before it");
      }
      if (operator_factors > 1 && terms_.labels() > labels_before) {
        at_factor.fail(
            "a product of labels could be on the same qubits or on others; give each operator its qubit, "
            "as in '(X0 + Z0) * Z1'");
      }
    }
    if (operator_factors == 0) check_constant(start, number, starts_line);
    return term;
  }

  /// Takes the '+' or '-' between two terms, and perhaps one more sign. The first may end its line. A sign that touches
  /// a number is left to it, since that of "-1+2j" is only for the real part.
  double read_signs(bool starts_line) {
    double sign = 1;
    const Scanner start = text_;
    for (int count = 0; count < 2 && text_.at_sign() && decimal_length(text_.rest().substr(1)) == 0; ++count) {
      if (text_.peek() == '-') sign = -sign;
      text_.take(1);
      skip_markup(text_);
      if (count == 0 && !starts_line) text_.skip_blank_lines();
      skip_markup(text_);
    }
    if (text_.at_line_end()) start.fail("no term follows this sign");
    return sign;
  }

  Products read_factor(std::size_t depth, bool may_be_number) {
    skip_markup(text_);
    const Scanner start = text_;
    if (may_be_number) {
      if (const std::optional<Coefficient> number = accept_number(text_)) return {{*number, {}, start.offset()}};
      if (text_.accept("sqrt") || text_.accept("np.sqrt") || text_.accept("\\sqrt")) {
        const double square = real_value(read_brackets(depth), start);
        return {{std::sqrt(square), {}, start.offset()}};
      }
    }
    if (text_.accept("\\frac") || text_.accept("\\tfrac") || text_.accept("\\dfrac")) {
      Products fraction = read_brackets(depth);
      if (text_.peek() != '{') text_.fail_expected("'{'");
      divide(fraction, depth);
      return fraction;
    }
    if (text_.peek() == '(' || text_.peek() == '[' || text_.peek() == '{') return raised(read_brackets(depth));
    Products string = {{1, {}, start.offset()}};
    multiply_by_string(string);
    return string;
  }

  /// Takes a label, or operators with no sign between them. One alone may have a power.
  void multiply_by_string(Products& sum) {
    const std::size_t start = text_.offset();
    ++strings_;
    if (terms_.read_adjacent_operators(text_) == 1 && (text_.peek() == '^' || text_.rest().starts_with("**"))) {
      multiply(sum, raised({{1, terms_.take_string(), start}}));
    } else {
      append(sum, 1, terms_.take_string());
    }
  }

  /// Reads a sum in brackets. Empty ones are the identity, as OpenFermion and Qiskit print it.
  Products read_brackets(std::size_t depth) {
    const Scanner start = text_;
    const std::size_t kind = std::string_view("([{").find(text_.peek());
    if (kind == std::string_view::npos) text_.fail_expected("a bracket");
    text_.take(1);
    const std::size_t strings_before = strings_;
    Products sum = read_sum(depth + 1);
    text_.expect(")]}"[kind]);
    if (sum.empty()) {
      ++strings_;
      sum.push_back({1, {}, start.offset()});
    }
    if (start.peek() == '[' && strings_ == strings_before) start.fail("these brackets hold no Pauli operator");
    return sum;
  }

  /// Raises `base` to the power that follows, if one does.
  Products raised(Products base) {
    if (!text_.accept("**") && !text_.accept('^')) return base;
    const bool has_braces = text_.accept('{');
    const std::string_view digits = text_.decimal();
    const std::optional<std::uint64_t> exponent = parse_whole_number(digits);
    if (!exponent) text_.fail_expected("a whole exponent");
    Products power = {{1, {}, base[0].offset}};
    for (std::uint64_t count = 0; count < *exponent; ++count) multiply(power, base);
    text_.take(digits.size());
    if (has_braces) text_.expect('}');
    return power;
  }

  static double real_value(const Products& sum, const Scanner& start) {
    Coefficient value;
    for (const Product& product : sum) value += product.coefficient;
    if (value.imag() != 0 || std::ranges::any_of(sum, [](const Product& term) { return !term.factors.empty(); })) {
      start.fail("expected a real number here");
    }
    return value.real();
  }

  /// Divides by the factor that comes next.
  void divide(Products& sum, std::size_t depth) {
    const Scanner start = text_;
    const double divisor = real_value(read_factor(depth, true), start);
    spend(static_cast<double>(sum.size()));
    for (Product& product : sum) product.coefficient /= divisor;
  }

  void multiply(Products& left, Products right) {
    const auto size = [](const Products& sum) { return static_cast<double>(sum.size()); };
    const auto operators = [](const Products& sum) {
      double count = 0;
      for (const Product& product : sum) count += static_cast<double>(product.factors.size());
      return count;
    };
    if (left.size() == 1 && left[0].factors.empty()) {
      spend(size(right));
      for (Product& product : right) product.coefficient *= left[0].coefficient;
      if (right.size() == 1) right[0].offset = left[0].offset;
      left = std::move(right);
    } else if (right.size() == 1) {
      append(left, right[0].coefficient, right[0].factors);
    } else {
      spend((size(left) * (size(right) + operators(right))) + (size(right) * operators(left)));
      left = multiplied_out(left, right);
    }
  }

  /// Multiplies by one term.
  void append(Products& sum, Coefficient coefficient, const std::vector<PauliFactor>& factors) {
    spend(static_cast<double>(sum.size()) * static_cast<double>(1 + factors.size()));
    for (Product& product : sum) {
      product.coefficient *= coefficient;
      product.factors.insert(product.factors.end(), factors.begin(), factors.end());
    }
  }

  void spend(double work) {
    work_left_ -= work;
    if (work_left_ >= 0) return;
    text_.fail(
        fmt::format("these products make more than the limit of {} terms and operators; multiply large sums with "
                    "'coset sum multiply', or with '@' in Python",
                    with_commas(most_expanded)));
  }

  /// Whether the sign at `offset` has a space on one side only, as in "Z0 -0.5", and so may be no operator.
  bool has_space_on_one_side(std::size_t offset) const {
    return (text_.char_at(offset - 1) == ' ') != (text_.char_at(offset + 1) == ' ');
  }

  /// A number with no string is a multiple of the identity, unless it could be the coefficient of its neighbour.
  void check_constant(std::size_t start, std::size_t number, bool starts_line) const {
    if (text_.at_line_end()) {
      if (!starts_line && !has_space_on_one_side(start)) return;
    } else {
      Scanner next = text_;
      next.take(1);
      if (!text_.at_sign() || !has_space_on_one_side(text_.offset()) || !is_letter(next.peek())) return;
    }
    text_.source().fail(number,
                        "this number has no Pauli string; put a coefficient before its string, as in '-0.5 Z0', "
                        "and write a constant as '0.5 I'");
  }

  [[noreturn]] void fail_after_term() const {
    if (!text_.decimal().empty()) text_.fail(misplaced_coefficient);
    text_.fail_expected("'+', '-' or the end of the line");
  }

  static constexpr const char* misplaced_coefficient =
      "a coefficient goes before its string, and a new term needs '+', '-' or a new line";

  Scanner text_;
  Terms& terms_;
  std::size_t strings_ = 0;  // how many have been read
  double work_left_;
};

}  // namespace

void read_formula(Scanner text, Terms& terms) { FormulaReader(text, terms).read_sum(0); }

}  // namespace coset::detail::sums
