#include <coset/io/sums/terms.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>
#include <utility>

namespace coset::detail::sums {
namespace {

std::string name_of(QubitOrder order) { return order == QubitOrder::left ? "left" : "right"; }

/// The length of the dense label that comes next, or 0 if its letters go on as a word or have a qubit's number.
std::size_t label_length(const Scanner& text) {
  std::size_t length = 0;
  while (pauli_of(text.peek(length)) || text.peek(length) == '_') ++length;
  const char next = text.peek(length);
  return is_letter(next) || is_digit(next) || next == '(' || next == '[' ? 0 : length;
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
  if (static_cast<unsigned char>(text.peek()) < 0x80) return text.accept('*') || text.accept('@');
  return text.accept("·") || text.accept("×") || text.accept("⊗");
}

void Terms::set_own_order(QubitOrder order, std::string_view format, std::size_t offset) {
  own_order_ = order;
  if (options_.qubit_order.value_or(order) == order) return;
  warn(offset, std::string(format) + " has qubit 0 on the " + name_of(order) + ", but is read with it on the " +
                   name_of(*options_.qubit_order) + ", as was asked for");
}

void Terms::read_string(Scanner& text) {
  if (!accept_label(text)) read_product(text, 0);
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
      read_factor(text);
    }
  } while (accept_product_sign(text) || (is_letter(text.peek()) && !is_spelled(text.word(), "np")));
}

void Terms::read_factor(Scanner& text) {
  const std::size_t start = text.offset();
  if (!pauli_of(text.peek())) {
    text.accept("qml.");
    text.accept("pauli");
  }
  const std::string_view name = text.word();
  const std::optional<Pauli> pauli = pauli_of(text.peek());
  if (names_non_finite(name)) text.fail("a coefficient must be finite");
  if (!pauli || (name.size() > 1 && !is_spelled(name, "identity"))) {
    text.fail_expected("a Pauli operator such as X0, Y1 or Z2");
  }

  const char opening = text.peek(name.size());
  if (opening != '(' && opening != '[') {
    const std::size_t length = name.size() + (opening == '_' ? 1 : 0);
    if (!is_digit(text.peek(length))) {
      text.fail(in_quotes(name) + " needs the number of its qubit right after it, as in 'Z0'");
    }
    text.take(length);
    return add_factor(read_qubit(text, start), *pauli, start);
  }
  text.take(name.size() + 1);
  if (text.accept("wires")) text.expect('=');
  const bool is_list = text.accept('[');
  if (*pauli == Pauli::I) {
    while (is_digit(text.peek())) {  // PennyLane's identity is on any number of qubits
      read_qubit(text, start);
      text.accept(',');
    }
  } else {
    add_factor(read_qubit(text, start), *pauli, start);
  }
  if (is_list) text.expect(']');
  text.expect(opening == '(' ? ')' : ']');
}

Qubit Terms::read_qubit(Scanner& text, std::size_t offset) const {
  const std::string_view digits = text.rest().substr(0, digits_length(text.rest()));
  if (digits.empty()) text.fail_expected("the number of a qubit");
  const std::optional<std::uint64_t> qubit = parse_whole_number(digits);
  if (!qubit || *qubit >= std::numeric_limits<Qubit>::max()) {
    source_.fail(offset, "the qubit number " + in_quotes(digits) + " is too large");
  }
  text.take(digits.size());
  return static_cast<Qubit>(*qubit);
}

void Terms::add_factor(Qubit qubit, Pauli pauli, std::size_t offset) {
  if (options_.qubits && qubit >= *options_.qubits) {
    source_.fail(offset, "qubit " + std::to_string(qubit) + " is outside the circuit, which has " +
                             counted(*options_.qubits, "qubit") + ", numbered from 0");
  }
  placed_.push_back({{qubit, pauli}, offset});
}

void Terms::add_label(std::string_view label, std::size_t offset) {
  if (label_length_ == 0) label_length_ = label.size();
  if (label.size() != label_length_) {
    source_.fail(offset, "the label " + in_quotes(label) + " is for " + counted(label.size(), "qubit") +
                             ", but those before it are for " + with_commas(label_length_));
  }
  if (options_.whole_labels && options_.qubits && label.size() != *options_.qubits) {
    source_.fail(offset, "the label " + in_quotes(label) + " is for " + counted(label.size(), "qubit") +
                             ", but the circuit has " + with_commas(*options_.qubits));
  }
  const bool is_reversed = (options_.qubit_order ? options_.qubit_order : own_order_) == QubitOrder::right;
  for (std::size_t qubit = 0; qubit < label.size(); ++qubit) {
    const Pauli pauli = pauli_in_label(label[is_reversed ? label.size() - 1 - qubit : qubit]);
    if (pauli == Pauli::I) continue;
    if (label.size() > 1 && !has_order()) {
      source_.fail(offset, "the label " + in_quotes(label) +
                               " does not say which end is qubit 0; give --qubit-order left, or --qubit-order right "
                               "as for Qiskit, or give each operator its qubit, as in 'X0 Z2'");
    }
    add_factor(static_cast<Qubit>(qubit), pauli, offset);
  }
}

void Terms::end_term(Coefficient coefficient, std::size_t offset) {
  if (!std::isfinite(coefficient.real()) || !std::isfinite(coefficient.imag())) {
    source_.fail(offset, "a coefficient must be finite");
  }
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
  if (coefficient.imag() != 0) imaginary_.push_back({sum_.size(), coefficient.imag(), offset});
  sum_.add(PauliStringView(string_), coefficient.real());
}

void Terms::warn(std::size_t offset, const std::string& cause) const {
  if (options_.on_warning) options_.on_warning(source_.place(offset) + ": " + cause);
}

PauliSum Terms::finish() && {
  if (sum_.empty()) throw InputError(source_.name(), "has no terms; expected one like '0.5 X0 Y3'");
  if (!imaginary_.empty()) check_real();
  return std::move(sum_);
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
  std::ostringstream cause;
  cause << "a coefficient must be real, but that of " << in_quotes(to_string(sum_.string(fault->term)))
        << " has the imaginary part " << fault->value;
  source_.fail(fault->offset, cause.str());
}

}  // namespace coset::detail::sums
