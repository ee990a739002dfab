#include <coset/io/sums/terms.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace coset::detail::sums {
namespace {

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
  while (pauli_of(text.peek(length)) || text.peek(length) == '_') ++length;
  const std::string_view label = text.rest().substr(0, length);
  const char next = text.peek(length);
  if (is_letter(next) || is_digit(next) || std::string_view("([{^").find(next) != std::string_view::npos) return 0;
  const auto is_lower = [](char c) { return c >= 'a'; };
  const bool is_mixed =
      std::ranges::any_of(label, is_lower) && std::ranges::any_of(label, [](char c) { return c <= 'Z'; });
  return is_mixed || subscript_at(text, length) ? 0 : length;
}

/// Takes the brackets that open a script in LaTeX, as in "{(3)}", and returns those that must close it.
std::string_view open_script(Scanner& text) {
  if (!text.accept('{')) return "";
  return text.accept('(') ? ")}" : "}";
}

Pauli pauli_in_label(char code) {
  return pauli_of(is_digit(code) ? std::string_view("IXYZ").at(code - '0') : code).value_or(Pauli::I);
}

}  // namespace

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

bool accept_product_sign(Scanner& text) {
  if (text.peek() == '\\') return text.accept("\\cdot") || text.accept("\\times") || text.accept("\\otimes");
  if (static_cast<unsigned char>(text.peek()) < 0x80) return text.accept('*') || text.accept('@');
  return text.accept("·") || text.accept("×") || text.accept("⊗");
}

void skip_markup(Scanner& text) {
  const auto accept = [&](std::string_view markup) { return text.accept(markup); };
  while (text.peek() == '$' || text.peek() == '&' || text.peek() == '\\') {
    if (std::ranges::none_of(
            std::initializer_list<std::string_view>{"$", "&", "\\\\", "\\,", "\\;", "\\:", "\\!", "\\ ", "\\[", "\\]",
                                                    "\\(", "\\)", "\\quad", "\\left", "\\right"},
            accept)) {
      return;
    }
  }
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
  if (accept_label(text)) return 1;
  for (std::size_t count = 1;; ++count) {
    read_operator(text);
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
  if (depth > max_depth) text.fail("brackets nest deeper than the limit of " + counted(max_depth, "level"));
  do {
    if (text.accept('[')) {
      if (text.peek() != ']' && !accept_label(text)) read_product(text, depth + 1);
      text.expect(']');
    } else if (text.accept('(')) {
      read_product(text, depth + 1);
      text.expect(')');
    } else {
      read_operator(text);
    }
  } while (accept_product_sign(text) || (is_letter(text.peek()) && !is_spelled(text.word(), "np")));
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
  if (names_non_finite(name)) text.fail("a coefficient must be finite");
  if (!pauli || (name.size() > 1 && !is_spelled(name, "identity"))) {
    text.fail_expected("a Pauli operator such as X0, Y1 or Z2");
  }
  const std::string_view index = text.rest().substr(name.size());
  if (index.starts_with('(') || index.starts_with('[')) {
    text.take(name.size());
    return read_wires(text, *pauli, start);
  }
  text.take(name.size());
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
  const Scanner start = text;
  const bool is_wrapped = is_letter(text.peek()) && (text.accept("q(") || text.accept("cirq.linequbit("));
  std::string digits(text.rest().substr(0, digits_length(text.rest())));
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
  const std::optional<std::uint64_t> qubit = parse_whole_number(digits);
  if (!qubit || *qubit >= std::numeric_limits<Qubit>::max()) {
    source_.fail(offset, "the qubit number " + in_quotes(digits) + " is too large");
  }
  return static_cast<Qubit>(*qubit);
}

void Terms::add_factor(Qubit qubit, Pauli pauli, std::size_t offset) {
  if (options_.qubits && qubit >= *options_.qubits) {
    source_.fail(offset, "qubit " + std::to_string(qubit) + " is outside the circuit, which has " +
                             counted(*options_.qubits, "qubit") + ", numbered from 0");
  }
  placed_.push_back({{qubit, pauli}, offset});
}

void Terms::set_label_length(std::size_t qubits, std::string_view subject, std::size_t offset) {
  const std::string claim = std::string(subject) + " is for " + counted(qubits, "qubit");
  if (label_length_ != 0) source_.fail(offset, claim + ", but those before it are for " + with_commas(label_length_));
  label_length_ = qubits;
  if (!options_.whole_labels || options_.qubits.value_or(qubits) == qubits) return;
  source_.fail(offset,
               claim + ", but the circuit has " + with_commas(*options_.qubits) +
                   "; give each operator its qubit, as in 'X0 Z2'. For the first qubits, 'coset sum scale SUM 1' "
                   "does that, or coset.PauliSum(SUM) in Python");
}

/// Whether qubit 0 is the right end of `label`.
bool Terms::is_reversed(std::string_view label, std::size_t offset) const {
  const std::optional<QubitOrder> given = options_.qubit_order;
  if (own_order_ && given && given != own_order_ && !std::equal(label.begin(), label.end(), label.rbegin())) {
    source_.fail(offset, fmt::format("{} has qubit 0 on the {}; leave out --qubit-order {}, or copy the terms into a "
                                     "plain list such as [('XZ', 0.5)] to read them that way",
                                     format_, name_of(*own_order_), name_of(*given)));
  }
  if (!has_order() && label.size() > 1 && label.find_first_not_of("Ii_") != std::string_view::npos) {
    source_.fail(offset, "the label " + in_quotes(label) +
                             " does not say which end is qubit 0; give --qubit-order left, or --qubit-order right "
                             "as for Qiskit, or give each operator its qubit, as in 'X0 Z2'");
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
      source_.fail(placed_[i].offset, "qubit " + std::to_string(factor.qubit) +
                                          " appears twice in one term; terms are separated by '+', '-' or a new line");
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
