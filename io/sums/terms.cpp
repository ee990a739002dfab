// Reads the parts of a term: its coefficient and its operators.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace coset::detail::sums {
namespace {

/// The length of the unsigned number that `text` starts with. It may have Fortran's exponent, as in "1.5D-3".
std::size_t number_length(std::string_view text, Comma comma) {
  std::size_t length = decimal_length(text);
  const auto at = [&](std::size_t ahead) { return length + ahead < text.size() ? text[length + ahead] : ' '; };
  if (length == 0) return 0;
  if (comma == Comma::decimal_point && at(0) == ',' && is_digit(at(1))) {
    length += 1 + decimal_length(text.substr(length + 1));
  }
  const std::size_t mark = at(1) == '+' || at(1) == '-' ? 2 : 1;
  if (to_lower(at(0)) == 'd' && is_digit(at(mark))) length += mark + digits_length(text.substr(length + mark));
  return length;
}

double value_of(const Scanner& text, std::string_view digits) {
  if (const std::optional<double> value = parse_decimal(digits)) return *value;
  std::string plain(digits);
  std::ranges::replace(plain, ',', '.');
  std::ranges::replace_if(plain, [](char c) { return to_lower(c) == 'd'; }, 'e');
  if (const std::optional<double> value = parse_decimal(plain)) return *value;
  text.fail(decimal_length(plain) == plain.size()
                ? fmt::format("the number {} is too large", in_quotes(digits))
                : in_quotes(digits) + " is ambiguous; use a decimal point, and no thousands separator");
}

/// The length of the imaginary unit that is `ahead` characters on. An "I" is the identity, unless it `ends_pair`.
std::size_t unit_length(const Scanner& text, std::size_t ahead, bool ends_pair) {
  const char unit = text.peek(ahead);
  const char next = text.peek(ahead + 1);
  if (to_lower(unit) != 'i') return to_lower(unit) == 'j' ? 1 : 0;
  if (to_lower(next) == 'm') return 2;
  const bool is_operator = is_letter(next) || is_digit(next) || next == '(' || next == '[' || next == '_';
  return is_operator || (unit == 'I' && !ends_pair) ? 0 : 1;
}

/// A real or an imaginary number.
struct Part {
  Coefficient value;
  bool is_imaginary;
};

std::optional<Part> accept_unsigned(Scanner& text, Comma comma, bool ends_pair) {
  const std::size_t length = number_length(text.rest(), comma);
  if (length == 0) return {};
  const double value = value_of(text, text.rest().substr(0, length));
  if (comma == Comma::refused && text.peek(length) == ',' && is_digit(text.peek(length + 1))) {
    text.source().fail(text.offset() + length,
                       "a comma in a number is ambiguous; use a decimal point, and no thousands separator");
  }
  const std::size_t unit = unit_length(text, length, ends_pair);
  text.take(length + unit);
  return Part{unit == 0 ? Coefficient(value) : Coefficient(0, value), unit != 0};
}

std::optional<Coefficient> accept_bare(Scanner& text, Comma comma) {
  Scanner ahead = text;
  const std::size_t signs = text.at_sign() ? 1 : 0;
  if (text.peek(signs) == ' ') return {};
  ahead.take(signs);
  if (names_non_finite(ahead.word())) ahead.fail("a coefficient must be finite");
  const std::optional<Part> first = accept_unsigned(ahead, comma, false);
  if (!first) return {};
  Coefficient value = text.peek() == '-' ? -first->value : first->value;

  if (Scanner divided = ahead; divided.accept('/') && decimal_length(divided.rest()) > 0) {
    ahead = divided;
    const std::optional<Part> divisor = accept_unsigned(ahead, comma, false);
    if (divisor->is_imaginary) divided.fail_expected("a real number");
    value /= divisor->value.real();
    if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) text.fail("a coefficient must be finite");
  }
  text = ahead;
  if (first->is_imaginary || !ahead.at_sign()) return value;

  const bool is_minus = ahead.peek() == '-';
  const bool is_tight = ahead.char_at(ahead.offset() - 1) != ' ' && ahead.peek(1) != ' ';
  ahead.take(1);
  // "1+2I" could be 1 + 2 times the identity, and only "1+0I" is the same either way.
  const bool is_zero = parse_decimal(ahead.decimal()) == 0.0;
  const std::optional<Part> second = accept_unsigned(ahead, comma, is_tight && is_zero);
  if (!second || !second->is_imaginary) return value;
  text = ahead;
  return is_minus ? value - second->value : value + second->value;
}

/// Takes the "np.float64" of "np.float64(0.5)".
void accept_type_name(Scanner& text) {
  if (!text.accept("np.")) text.accept("numpy.");
  if (text.accept("float") || text.accept("complex") || text.accept("int")) text.take(text.digits().size());
}

std::string name_of(QubitOrder order) { return order == QubitOrder::left ? "left" : "right"; }

/// The value of the subscript digit, such as "₃", that is `ahead` bytes on.
std::optional<int> subscript_at(const Scanner& text, std::size_t ahead) {
  const int digit = static_cast<unsigned char>(text.peek(ahead + 2)) - 0x80;
  if (text.peek(ahead) != '\xE2' || text.peek(ahead + 1) != '\x82' || digit < 0 || digit > 9) return {};
  return digit;
}

/// The length of the dense label that comes next, or 0 if its letters go on as a word or have a qubit's number. They
/// must be of one case, since "iXZ" and "Z_i" mean other things.
std::size_t label_length(const Scanner& text) {
  std::size_t length = 0;
  bool has_lower = false;
  bool has_upper = false;
  char next = text.peek();
  for (; pauli_of(next) || next == '_'; next = text.peek(++length)) {
    has_lower |= next >= 'a';
    has_upper |= next <= 'Z';
  }
  if (is_letter(next) || is_digit(next) || next == '(' || next == '[' || next == '{' || next == '^') return 0;
  return (has_lower && has_upper) || subscript_at(text, length) ? 0 : length;
}

/// Takes the brackets that open a script in LaTeX, as in "{(3)}", and returns those that must close it.
std::string_view open_script(Scanner& text) {
  if (!text.accept('{')) return "";
  return text.accept('(') ? ")}" : "}";
}

Pauli pauli_in_label(char code) { return pauli_of(is_digit(code) ? "IXYZ"[code - '0'] : code).value_or(Pauli::I); }

}  // namespace

std::optional<Coefficient> accept_coefficient(Scanner& text, Comma comma) {
  const char first = to_lower(text.peek());
  if (first >= 'x' && first <= 'z') return {};
  if (const std::optional<Coefficient> bare = accept_bare(text, comma)) return bare;

  Scanner ahead = text;
  accept_type_name(ahead);
  if (!ahead.accept('(')) return {};
  const Comma inner = comma == Comma::decimal_point ? comma : Comma::separator;
  std::optional<Coefficient> value = accept_bare(ahead, inner);
  if (value && value->imag() == 0 && ahead.accept(',')) {
    const std::optional<Coefficient> imaginary = accept_bare(ahead, inner);
    if (!imaginary || imaginary->imag() != 0) return {};
    value->imag(imaginary->real());
  }
  if (!value || !ahead.accept(')')) return {};
  text = ahead;
  return value;
}

std::optional<Coefficient> accept_number(Scanner& text) {
  if (is_letter(text.peek())) return accept_coefficient(text);
  const double sign = text.peek() == '-' ? -1 : 1;
  const std::size_t signs = text.at_sign() ? 1 : 0;
  if (decimal_length(text.rest().substr(signs)) == 0) return {};
  text.take(signs);
  return sign * accept_unsigned(text, Comma::refused, false)->value;
}

Coefficient expect_coefficient(Scanner& text, Comma comma) {
  const std::optional<Coefficient> value = accept_coefficient(text, comma);
  if (!value && text.rest().starts_with("...")) {
    text.fail("NumPy has left out coefficients here; print the operator's to_sparse_list() instead");
  }
  if (!value) text.fail_expected("a coefficient");
  return *value;
}

void check_depth(const Scanner& text, std::size_t depth) {
  constexpr std::size_t max_depth = 100;
  if (depth > max_depth) text.fail(nested_too_deep("brackets", max_depth));
}

bool accept_product_sign(Scanner& text) {
  if (text.peek() == '\\') return text.accept("\\cdot") || text.accept("\\times") || text.accept("\\otimes");
  if (static_cast<unsigned char>(text.peek()) < 0x80) return text.accept('*') || text.accept('@');
  return text.accept("·") || text.accept("×") || text.accept("⊗");
}

bool accept_markup(Scanner& text) {
  const Words markup = {"$",   "&",   "\\\\", "\\,", "\\;",    "\\:",    "\\!",    "\\ ",
                        "\\[", "\\]", "\\(",  "\\)", "\\quad", "\\left", "\\right"};
  return std::ranges::any_of(markup, [&](std::string_view piece) { return text.accept(piece); });
}

bool at_operator(const Scanner& text) {
  return is_letter(text.peek()) || text.peek() == '_' || text.peek() == '\\' || text.rest().starts_with("σ");
}

void Terms::set_own_order(QubitOrder order, std::string_view format) {
  own_order_ = order;
  format_ = format;
}

void Terms::read_string(Scanner& text) {
  if (!accept_label(text)) read_product(text, 0);
}

std::size_t Terms::read_adjacent_operators(Scanner& text) {
  for (std::size_t count = 1;; ++count) {
    if (!accept_plain_operator(text)) {
      if (count == 1 && accept_label(text)) return 1;
      read_operator(text);
    }
    if (!is_letter(text.peek())) return count;
  }
}

bool Terms::accept_label(Scanner& text) {
  const std::size_t start = text.offset();
  const std::size_t length = label_length(text);
  if (length == 0) return false;
  const std::string_view label = text.rest().substr(0, length);
  Scanner ahead = text;
  ahead.take(length);
  if (length > 1) {
    add_label(label, start);
    text = ahead;
    return true;
  }

  std::string spaced(label);  // as in "X I Z"
  for (Scanner next = ahead; accept_product_sign(next) || is_letter(next.peek()); ahead = next) {
    if (label_length(next) != 1) return false;
    spaced += next.peek();
    next.take(1);
  }
  if (spaced.size() > 1 || pauli_of(label[0]) != Pauli::I) {
    if (spaced.size() == 1 && !has_order()) return false;
    add_label(spaced, start);
  }
  text = ahead;
  return true;
}

void Terms::read_product(Scanner& text, std::size_t depth) {
  check_depth(text, depth);
  do {
    if (text.accept('[')) {
      if (text.peek() != ']' && !accept_label(text)) read_product(text, depth + 1);
      text.expect(']');
    } else if (text.accept('(')) {
      read_product(text, depth + 1);
      text.expect(')');
    } else if (!accept_plain_operator(text)) {
      read_operator(text);
    }
  } while (accept_product_sign(text) || (is_letter(text.peek()) && !is_spelled(text.word(), "np")));
}

/// Takes "X3" or "X(3)". `read_operator` reads these too, but large files consist of them, and this is faster.
bool Terms::accept_plain_operator(Scanner& text) {
  const std::size_t start = text.offset();
  const Pauli pauli = pauli_of(text.peek()).value_or(Pauli::I);
  if (pauli == Pauli::I) return false;
  const bool has_brackets = text.peek(1) == '(';
  const std::size_t before = has_brackets ? 2 : 1;
  const std::string_view digits = text.digits(before);
  if (digits.empty() || (has_brackets && text.peek(before + digits.size()) != ')')) return false;
  text.take(before + digits.size());
  add_factor(qubit_numbered(digits, start), pauli, start);
  if (has_brackets) text.take(1);
  return true;
}

void Terms::read_operator(Scanner& text) {
  const std::size_t start = text.offset();
  std::string_view closing;
  if (!pauli_of(text.peek())) {
    if (text.accept("\\hat") || text.accept("\\mathrm") || text.accept("\\mathbb")) closing = open_script(text);
    if (text.accept("\\sigma") || text.accept("σ")) {
      text.accept(closing);
      return read_sigma(text, start);
    }
    if (!text.accept("qml.")) text.accept("cirq.");
    text.accept("pauli");
  }
  const Scanner at_name = text;
  const std::string_view name = text.word();
  const std::optional<Pauli> pauli = pauli_of(text.peek());
  if (!pauli || (name.size() > 1 && !is_spelled(name, "identity"))) {
    if (names_non_finite(name)) text.fail("a coefficient must be finite");
    text.fail_expected("a Pauli operator such as X0, Y1 or Z2");
  }
  const char next = text.peek(name.size());
  text.take(name.size());
  if (next == '(' || next == '[') return read_wires(text, *pauli, start);
  for (const char bracket : closing) text.expect(bracket);
  const bool is_script = text.peek() == '_' || text.rest().starts_with("^{(");
  const bool is_attached = text.char_at(text.offset() - 1) != ' ';
  if (is_script) text.take(1);
  if (pauli == Pauli::I && !is_script && !closing.empty()) return;
  closing = is_script ? open_script(text) : "";
  if (!is_attached || !(is_digit(text.peek()) || subscript_at(text, 0))) {
    at_name.fail(in_quotes(name) + " needs the number of its qubit right after it, as in 'Z0'");
  }
  add_factor(read_qubit(text, start), *pauli, start);
  for (const char bracket : closing) text.expect(bracket);
}

/// Takes the letter and the qubit of a sigma, as its subscript and its superscript in either order.
void Terms::read_sigma(Scanner& text, std::size_t start) {
  std::optional<Pauli> pauli;
  std::optional<Qubit> qubit;
  while (!pauli || !qubit) {
    if (!text.accept('_') && !text.accept('^')) text.fail_expected("a letter and a qubit, as in '\\sigma^z_0'");
    const std::string_view closing = open_script(text);
    if (!pauli && pauli_of(text.peek()) > Pauli::I) {
      pauli = pauli_of(text.peek());
      text.take(1);
    } else {
      if (qubit) text.fail_expected("x, y or z");
      qubit = read_qubit(text, start);
    }
    for (const char bracket : closing) text.expect(bracket);
  }
  add_factor(*qubit, *pauli, start);
}

/// Takes "(3)", "[3]" or "(wires=[3])".
void Terms::read_wires(Scanner& text, Pauli pauli, std::size_t start) {
  const char closing = text.peek() == '(' ? ')' : ']';
  text.take(1);
  if (text.accept("wires")) text.expect('=');
  const bool is_list = text.accept('[');
  if (pauli == Pauli::I) {
    while (text.peek() != ')' && text.peek() != ']') {  // PennyLane's identity is on any number of qubits
      read_qubit(text, start);
      text.accept(',');
    }
  } else {
    add_factor(read_qubit(text, start), pauli, start);
  }
  if (is_list) text.expect(']');
  text.expect(closing);
}

Qubit Terms::read_qubit(Scanner& text, std::size_t offset) const {
  if (const std::string_view digits = text.digits(); !digits.empty()) {
    text.take(digits.size());
    return qubit_numbered(digits, offset);
  }
  const Scanner start = text;
  const bool is_wrapped = is_letter(text.peek()) && (text.accept("q(") || text.accept("cirq.linequbit("));
  std::string digits(text.digits());
  std::size_t length = digits.size();
  for (; !is_digit(text.peek()) && subscript_at(text, length); length += 3) {
    digits += static_cast<char>('0' + *subscript_at(text, length));
  }
  if (digits.empty() && !is_letter(start.peek()) && !start.at_quote()) text.fail_expected("the number of a qubit");
  text.take(length);
  if (digits.empty() || (is_wrapped && !text.accept(')'))) {
    start.fail(
        "a qubit needs a number, not a name or a place on a grid; number them as in the circuit, with Cirq's "
        "with_qubits or PennyLane's map_wires");
  }
  return qubit_numbered(digits, offset);
}

Qubit Terms::qubit_numbered(std::string_view digits, std::size_t offset) const {
  const std::optional<std::uint64_t> qubit = parse_whole_number(digits);
  if (!qubit || *qubit >= std::numeric_limits<Qubit>::max()) {
    source_.fail(offset, fmt::format("the qubit number {} is too large", in_quotes(digits)));
  }
  return static_cast<Qubit>(*qubit);
}

void Terms::add_factor(Qubit qubit, Pauli pauli, std::size_t offset) {
  if (options_.qubits && qubit >= *options_.qubits) {
    source_.fail(offset, fmt::format("qubit {} is outside the circuit, which has {}, numbered from 0", qubit,
                                     counted(*options_.qubits, "qubit")));
  }
  placed_.push_back({{qubit, pauli}, offset});
}

void Terms::set_label_length(std::size_t qubits, std::string_view subject, std::size_t offset) {
  const std::string claim = fmt::format("{} is for {}", subject, counted(qubits, "qubit"));
  if (label_length_ != 0)
    source_.fail(offset, fmt::format("{}, but those before it are for {}", claim, with_commas(label_length_)));
  label_length_ = qubits;
  if (!options_.whole_labels || options_.qubits.value_or(qubits) == qubits) return;
  source_.fail(offset, fmt::format("{}, but the circuit has {}; give each operator its qubit, as in 'X0 Z2'. For the "
                                   "first qubits, 'coset sum scale SUM 1' does that, or coset.PauliSum(SUM) in Python",
                                   claim, with_commas(*options_.qubits)));
}

/// Whether qubit 0 is the right end of `label`.
bool Terms::is_reversed(std::string_view label, std::size_t offset) const {
  const std::optional<QubitOrder> given = options_.qubit_order;
  if (own_order_ && given && given != own_order_ && !std::equal(label.begin(), label.end(), label.rbegin())) {
    source_.fail(offset, fmt::format("{} has qubit 0 on the {}; leave out {}, or copy the terms into a "
                                     "plain list such as [('XZ', 0.5)] to read them that way",
                                     format_, name_of(*own_order_), spelling.option("qubit_order", name_of(*given))));
  }
  if (!has_order() && label.size() > 1 && label.find_first_not_of("Ii_") != std::string_view::npos) {
    source_.fail(offset, "the label " + in_quotes(label) + " does not say which end is qubit 0; give " +
                             spelling.option("qubit_order", "left") + ", or " +
                             spelling.option("qubit_order", "right") +
                             " as for Qiskit, or give each operator its qubit, as in 'X0 Z2'");
  }
  return (given ? given : own_order_) == QubitOrder::right;
}

void Terms::add_label(std::string_view label, std::size_t offset) {
  ++labels_;
  if (label.size() != label_length_) set_label_length(label.size(), "the label " + in_quotes(label), offset);
  const bool ends_in_first = is_reversed(label, offset);
  for (std::size_t qubit = 0; qubit < label.size(); ++qubit) {
    const Pauli pauli = pauli_in_label(label[ends_in_first ? label.size() - 1 - qubit : qubit]);
    if (pauli != Pauli::I) add_factor(static_cast<Qubit>(qubit), pauli, offset);
  }
}

const std::vector<PauliFactor>& Terms::take_string() {
  const auto key = [](const PlacedFactor& placed) { return std::pair(placed.factor.qubit, placed.offset); };
  if (!std::ranges::is_sorted(placed_, {}, key)) std::ranges::sort(placed_, {}, key);
  string_.clear();
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    const PauliFactor factor = placed_[i].factor;
    if (i > 0 && factor.qubit == placed_[i - 1].factor.qubit) {
      source_.fail(placed_[i].offset,
                   fmt::format("qubit {} appears twice in one term; terms are separated by '+', '-' or a new line",
                               factor.qubit));
    }
    if (factor.pauli != Pauli::I) string_.push_back(factor);
  }
  placed_.clear();
  return string_;
}

void Terms::add(const std::vector<PauliFactor>& string, Coefficient coefficient, std::size_t offset) {
  if (!std::isfinite(coefficient.real()) || !std::isfinite(coefficient.imag())) {
    source_.fail(offset, "a coefficient must be finite");
  }
  if (coefficient.imag() != 0) imaginary_.push_back({sum_.size(), coefficient.imag(), offset});
  sum_.add(PauliStringView(string), coefficient.real());
}

Reading Terms::finish() && {
  if (sum_.empty()) throw InputError(source_.name(), "has no terms; expected one like '0.5 X0 Y3'");
  if (!imaginary_.empty()) check_real();
  return {std::move(sum_), label_length_};
}

void Terms::check_real() {
  double rounding = 0;
  for (std::size_t term = 0; term < sum_.size(); ++term) {
    rounding = std::max(rounding, imaginary_tolerance * std::abs(sum_.coefficient(term)));
  }
  if (std::ranges::all_of(imaginary_, [&](const ImaginaryPart& part) { return std::abs(part.value) <= rounding; })) {
    return;
  }
  const auto precedes = [&](const ImaginaryPart& a, const ImaginaryPart& b) {
    return std::ranges::lexicographical_compare(sum_.string(a.term), sum_.string(b.term));
  };
  std::ranges::stable_sort(imaginary_, precedes);
  std::optional<ImaginaryPart> fault;
  for (auto part = imaginary_.begin(); part != imaginary_.end();) {
    ImaginaryPart total = *part;
    for (++part; part != imaginary_.end() && !precedes(total, *part); ++part) total.value += part->value;
    if (std::abs(total.value) > rounding && (!fault || total.term < fault->term)) fault = total;
  }
  if (!fault) return;
  source_.fail(fault->offset, fmt::format("a coefficient must be real, but that of {} has the imaginary part {:g}",
                                          in_quotes(to_string(sum_.string(fault->term))), fault->value));
}

}  // namespace coset::detail::sums
