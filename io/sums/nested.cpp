// Reads a Pauli sum that is written as JSON or as a Python literal. No tree is built, so a large file takes no more
// memory than its text and its terms, and each fault has its line.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace coset::detail::sums {
namespace {

bool is_spelled_among(std::string_view key, Words names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return is_spelled(key, name); });
}

bool is_string_key(std::string_view key) {
  return is_spelled_among(key, {"label", "labels", "pauli", "paulis", "string", "strings", "term", "terms", "operator",
                                "operators", "ops", "pauli_string", "pauli_strings", "hamiltonian", "observable"});
}

bool is_real_key(std::string_view key) {
  return is_spelled_among(key, {"coeff", "coeffs", "coefficient", "coefficients", "weight", "weights", "real", "re"});
}

bool is_imaginary_key(std::string_view key) { return is_spelled_among(key, {"imag", "im"}); }

/// Steps through nested values. Here, the end of a line is a space.
class Values {
 public:
  explicit Values(Scanner start) : text(start) { text.skip_blank_lines(); }

  bool at_list() const { return text.peek() == '[' || text.peek() == '('; }
  bool at_object() const { return text.peek() == '{'; }

  bool accept(char symbol) {
    text.skip_blank_lines();
    const bool is_there = text.accept(symbol);
    text.skip_blank_lines();
    return is_there;
  }

  void expect(char symbol) {
    if (!accept(symbol)) text.expect(symbol);
  }

  /// Takes an opening bracket, and returns the one that closes it.
  char open() {
    if (!at_list() && !at_object()) text.fail_expected("'['");
    const char opening = text.peek();
    accept(opening);
    return opening == '(' ? ')' : static_cast<char>(opening + 2);
  }

  /// Calls `read_item` at each item of a list, a tuple or an object.
  template <class Read>
  void for_each(const Read& read_item) {
    const char closing = open();
    while (!accept(closing)) {
      read_item();
      if (!accept(',') && text.peek() != closing) text.fail_expected(fmt::format("',' or '{}'", closing));
    }
  }

  /// Takes a string, and returns it without its quotes.
  std::string_view quoted() {
    if (!text.at_quote()) text.fail_expected("a name in quotes");
    std::size_t length = 1;
    for (; text.peek(length) != text.peek(); ++length) {
      if (text.peek(length) == '\\') ++length;
      if (text.peek(length) == '\n') text.fail("this quote is not closed");
    }
    const std::string_view content = text.rest().substr(1, length - 1);
    text.take(length + 1);
    return content;
  }

  std::string_view key() {
    const std::string_view name = quoted();
    expect(':');
    return name;
  }

  void skip_value() {
    for (std::size_t depth = 0;; text.skip_blank_lines()) {
      const bool closes = text.peek() == ']' || text.peek() == ')' || text.peek() == '}';
      if (text.at_end() || (depth == 0 && (closes || text.peek() == ','))) return;
      depth = depth + (at_list() || at_object() ? 1 : 0) - (closes ? 1 : 0);
      if (text.at_quote()) {
        quoted();
      } else {
        text.take(1);
      }
    }
  }

  /// Takes a number, one in quotes, [real, imaginary] or {"real": ..., "imag": ...}.
  Coefficient coefficient() {
    if (const char quote = text.peek(); text.at_quote()) {
      text.take(1);
      const Coefficient value = expect_coefficient(text, Comma::refused);
      text.expect(quote);
      return value;
    }
    if (text.peek() != '[' && !at_object()) return number();
    const Scanner start = text;
    const bool has_keys = at_object();
    std::size_t parts = 0;
    Coefficient value;
    for_each([&] {
      const std::string_view name = has_keys ? key() : (parts == 0 ? "real" : "imag");
      if (++parts > 2 || (!is_real_key(name) && !is_imaginary_key(name))) fail_parts(start);
      value += number() * (is_real_key(name) ? Coefficient(1) : Coefficient(0, 1));
    });
    if (parts == 0) fail_parts(start);
    return value;
  }

  Scanner text;

 private:
  Coefficient number() { return expect_coefficient(text, Comma::separator); }
  [[noreturn]] static void fail_parts(const Scanner& at) { at.fail("expected a real and an imaginary part here"); }
};

class NestedReader {
 public:
  NestedReader(Scanner text, Terms& terms) : in_(text), terms_(terms) {}

  void read_all() {
    if (in_.text.accept("sparsepauliop")) {
      read_sparse_pauli_op();
    } else if (in_.text.accept("<sparseobservable")) {
      read_sparse_observable();
    } else if (in_.text.accept("cirq.paulisum(cirq.lineardict(")) {
      read_cirq_sum();
    } else {
      read_sum(0);
    }
    in_.text.skip_blank_lines();
    if (!in_.text.at_end()) in_.text.fail_expected("the end of the text");
  }

 private:
  /// Where the members of an object lie that hold strings and coefficients.
  struct Members {
    std::optional<Values> strings, real, imaginary;
    std::string_view strings_key;
  };

  void read_sparse_pauli_op() {
    terms_.set_own_order(QubitOrder::right, "Qiskit's format");
    const bool is_list = in_.text.accept(".from_list") || in_.text.accept(".from_sparse_list");
    in_.expect('(');
    Members members;
    members.strings = in_;
    if (is_list) {
      read_sum(0);
      if (in_.accept(',')) in_.skip_value();  // the number of qubits
    } else {
      in_.skip_value();
      in_.expect(',');
      if (in_.text.accept("coeffs")) in_.expect('=');
      members.real = in_;
      in_.skip_value();
      read_columns(members);
    }
    in_.expect(')');
  }

  /// Reads the rest of "<SparseObservable with 1 term on 3 qubits: (0.5+0j)(X_2 Z_0)>".
  void read_sparse_observable() {
    Scanner& text = in_.text;
    const std::size_t start = text.offset();
    const std::string_view line = text.line();
    const std::size_t width = in_lower_case(line).find(" on ");
    if (width == std::string_view::npos || !line.ends_with('>')) text.fail("expected the whole operator on this line");
    text.take(width + 4);
    terms_.set_label_length(terms_.read_qubit(text, start), "the observable", start);
    if (!text.accept("qubits")) text.accept("qubit");
    text.expect(':');
    const std::string_view formula = text.line().substr(0, text.line().rfind('>'));
    for (std::size_t at = 1; at < formula.size(); ++at) {
      if (formula[at] != '_' || pauli_of(formula[at - 1])) continue;
      text.source().fail(text.offset() + at - 1, "this is a projector; print the observable's as_paulis() instead");
    }
    read_formula(text.within(formula), terms_);
    text.next_line();
  }

  /// Reads the rest of "cirq.PauliSum(cirq.LinearDict({frozenset({(cirq.LineQubit(0), cirq.X)}): (0.5+0j)}))".
  void read_cirq_sum() {
    Scanner& text = in_.text;
    in_.for_each([&] {
      const std::size_t start = text.offset();
      if (!text.accept("frozenset(")) text.fail_expected("'frozenset'");
      if (in_.at_object()) {
        in_.for_each([&] {
          in_.expect('(');
          const Qubit qubit = terms_.read_qubit(text, start);
          in_.expect(',');
          if (!text.accept("cirq.") || !pauli_of(text.peek())) text.fail_expected("cirq.X, cirq.Y or cirq.Z");
          terms_.add_factor(qubit, *pauli_of(text.peek()), start);
          text.take(1);
          in_.expect(')');
        });
      }
      for (const char symbol : {')', ':'}) in_.expect(symbol);
      terms_.end_term(in_.coefficient(), start);
    });
    for (const char symbol : {')', ')'}) in_.expect(symbol);
  }

  void read_sum(std::size_t depth) {
    check_depth(in_.text, depth);
    if (!in_.at_object()) return in_.for_each([&] { in_.at_object() ? read_named_term() : read_listed_term(); });
    if (!has_strings_as_keys()) return read_wrapper(depth);
    in_.for_each([&] {
      const std::size_t start = in_.text.offset();
      const double sign = read_string(in_);
      in_.expect(':');
      terms_.end_term(sign * in_.coefficient(), start);
    });
  }

  bool has_strings_as_keys() const {
    Values ahead = in_;
    ahead.open();
    if (!ahead.text.at_quote()) return true;
    return std::ranges::none_of(ahead.quoted(), [](char c) { return is_letter(c) && !pauli_of(c); });
  }

  /// Reads an object with the sum under one key, beside others that do not matter.
  void read_wrapper(std::size_t depth) {
    const Scanner start = in_.text;
    Members members = find_members();
    if (!members.strings) start.fail("this object has no key for a Pauli sum, such as 'paulis' or 'hamiltonian'");
    Values first = *members.strings;
    first.open();
    if (members.strings->at_list() && first.text.at_quote()) {
      if (!members.real) start.fail("this object has no key for the coefficients, such as 'coeffs'");
      return read_columns(members);
    }
    if (members.strings->at_list() && is_spelled(members.strings_key, "paulis")) {
      terms_.set_own_order(QubitOrder::right, "Qiskit's format");
    } else if (first.text.at_quote() && is_spelled(members.strings_key, "hamiltonian")) {
      if (!is_string_key(first.key()) && first.text.peek() == '[') {
        terms_.set_own_order(QubitOrder::left, "symmer's format");
      }
    }
    const Values end = std::exchange(in_, *members.strings);
    read_sum(depth + 1);
    in_ = end;
  }

  /// Whether a term's member cannot change it, by the rule for the columns of a table.
  static bool is_remark(std::string_view key, Values value) {
    const Column column = column_named(in_lower_case(key));
    return column == Column::ignored ||
           (column == Column::unknown && value.text.at_quote() && !may_matter(value.quoted()));
  }

  /// Takes an object: a term, whose other members must be remarks, or a wrapper, whose strings are in brackets.
  Members find_members(bool is_term = false) {
    Members members;
    in_.for_each([&] {
      const Scanner start = in_.text;
      const std::string_view key = in_.key();
      std::optional<Values>* member = nullptr;
      if (is_string_key(key) && (is_term || in_.at_list() || in_.at_object())) member = &members.strings;
      if (is_real_key(key)) member = &members.real;
      if (is_imaginary_key(key)) member = &members.imaginary;
      if (is_term && member == nullptr && !is_remark(key, in_)) {
        start.fail(
            fmt::format("the key {} is not understood, and may change the term; work it into the 'label' or the "
                        "'coeff', or put 'note' in its name to skip it",
                        in_quotes(key)));
      }
      if (member != nullptr && member->has_value()) start.fail(in_quotes(key) + " and an earlier key mean the same");
      if (member != nullptr) *member = in_;
      if (member == &members.strings) members.strings_key = key;
      in_.skip_value();
    });
    return members;
  }

  /// Reads one term from the members, and moves them past it.
  void read_members(Members& members) {
    const std::size_t start = members.strings->text.offset();
    const double sign = read_string(*members.strings);
    Coefficient coefficient = members.real->coefficient();
    if (members.imaginary) coefficient += Coefficient(0, 1) * members.imaginary->coefficient();
    terms_.end_term(sign * coefficient, start);
  }

  /// Reads the terms from members that are lists of equal length.
  void read_columns(Members& members) {
    const auto each_number_list = [&](const auto& step) {
      step(*members.real);
      if (members.imaginary) step(*members.imaginary);
    };
    const auto at_end = [](const Values& list) { return list.text.peek() == ']' || list.text.peek() == ')'; };
    each_number_list([](Values& list) { list.open(); });
    members.strings->for_each([&] {
      each_number_list([&](const Values& list) {
        if (at_end(list)) list.text.fail("there are fewer coefficients than Pauli strings");
      });
      read_members(members);
      each_number_list([&](Values& list) {
        if (!list.accept(',') && !at_end(list)) list.expect(',');
      });
    });
    each_number_list([&](const Values& list) {
      if (!at_end(list)) list.text.fail("there are more coefficients than Pauli strings");
    });
  }

  /// Reads a term like {"label": "XZ", "coeff": 0.5}.
  void read_named_term() {
    const Scanner start = in_.text;
    Members members = find_members(true);
    if (!members.strings || !members.real) start.fail("a term needs a 'label' and a 'coeff'");
    read_members(members);
    for (std::optional<Values>* member : {&members.strings, &members.real, &members.imaginary}) {
      if (*member && !(*member)->accept(',')) (*member)->expect('}');
    }
  }

  /// Reads a term like ["XZ", 0.5], [0.5, "XZ"] or ["XZ", [0, 3], 0.5].
  void read_listed_term() {
    const std::size_t start = in_.text.offset();
    if (!in_.at_list()) in_.text.fail_expected("a Pauli string and its coefficient, in brackets");
    const char closing = in_.open();
    std::optional<Coefficient> coefficient = accept_coefficient(in_.text, Comma::separator);
    if (coefficient) in_.expect(',');
    const double sign = accept_letters_and_qubits() ? 1 : read_string(in_);
    if (!coefficient) {
      in_.expect(',');
      coefficient = in_.coefficient();
    }
    in_.accept(',');
    in_.expect(closing);
    terms_.end_term(sign * *coefficient, start);
  }

  /// Takes "XZ", [0, 3] if a third item follows. Otherwise the list is a real and an imaginary part.
  bool accept_letters_and_qubits() {
    if (!in_.text.at_quote()) return false;
    Values qubits = in_;
    const std::string_view letters = qubits.quoted();
    if (!qubits.accept(',') || qubits.text.peek() != '[') return false;
    Values third = qubits;
    third.skip_value();
    if (!third.accept(',') || third.text.peek() == ']' || third.text.peek() == ')') return false;

    const Scanner start = std::exchange(in_, qubits).text;
    const auto fail = [&] { start.fail("expected one of X, Y, Z or I here for each qubit of the list that follows"); };
    std::size_t count = 0;
    in_.for_each([&] {
      if (count == letters.size() || !pauli_of(letters[count])) fail();
      const std::size_t offset = in_.text.offset();
      terms_.add_factor(terms_.read_qubit(in_.text, offset), *pauli_of(letters[count++]), offset);
    });
    if (count != letters.size()) fail();
    return true;
  }

  /// Reads "XZ", "-X0 Z1", {"0": "X", "1": "Z"} or ((0, 'X'), (1, 'Z')). Returns its sign.
  double read_string(Values& in) {
    if (!in.text.at_quote()) {
      if (!in.at_list() && !in.at_object()) in.text.fail_expected("a Pauli string");
      const bool has_keys = in.at_object();
      in.for_each([&] { read_qubit_and_letter(in, has_keys); });
      return 1;
    }
    const char quote = in.text.peek();
    in.text.take(1);
    const double sign = in.text.peek() == '-' ? -1 : 1;
    if (in.text.at_sign()) in.text.take(1);
    if (pauli_of(in.text.peek()) > Pauli::I && in.text.peek(1) == quote) {
      terms_.add_label(in.text.word(), in.text.offset());  // of a sum on one qubit
      in.text.take(1);
    } else if (in.text.peek() != quote) {
      terms_.read_string(in.text);
    }
    in.text.expect(quote);
    return sign;
  }

  void read_qubit_and_letter(Values& in, bool is_member) {
    const std::size_t start = in.text.offset();
    const char closing = is_member ? '\0' : in.open();
    const char quote = in.text.at_quote() ? in.text.peek() : '\0';
    if (quote != '\0') in.text.take(1);
    const Qubit qubit = terms_.read_qubit(in.text, start);
    if (quote != '\0') in.text.expect(quote);
    in.expect(is_member ? ':' : ',');
    const Scanner at_letter = in.text;
    const std::string_view letter = in.quoted();
    if (letter.size() != 1 || !pauli_of(letter[0]))
      at_letter.fail("expected X, Y, Z or I, but found " + in_quotes(letter));
    terms_.add_factor(qubit, *pauli_of(letter[0]), start);
    if (!is_member) in.expect(closing);
  }

  Values in_;
  Terms& terms_;
};

}  // namespace

bool at_nested(Scanner text) {
  if (text.peek() == '{' || is_spelled(text.word(), "sparsepauliop")) return true;
  if (text.accept("<sparseobservable") || text.accept("cirq.paulisum(")) return true;
  if (!text.accept('[')) return false;
  text.skip_blank_lines();
  return text.at_quote() || text.peek() == '[' || text.peek() == '(' || text.peek() == '{';
}

void read_nested(Scanner text, Terms& terms) { NestedReader(text, terms).read_all(); }

}  // namespace coset::detail::sums
