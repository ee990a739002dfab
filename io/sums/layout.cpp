// Tells from the first lines of a Pauli sum how it is laid out.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

namespace coset::detail::sums {
namespace {

constexpr std::size_t most_title_lines = 20;
constexpr std::size_t nowhere = std::string_view::npos;

bool at_nested(Scanner text) {
  if (text.peek() == '{' || is_spelled(text.word(), "sparsepauliop")) return true;
  if (!text.accept('[')) return false;
  text.skip_blank_lines();
  return text.at_quote() || text.peek() == '[' || text.peek() == '(' || text.peek() == '{';
}

/// Takes the "H =" of "H = Z0 + Z1".
void accept_name(Scanner& text) {
  std::size_t length = 0;
  while (is_letter(text.peek(length)) || (length > 0 && (is_digit(text.peek(length)) || text.peek(length) == '_'))) {
    ++length;
  }
  Scanner after = text;
  after.take(length);
  if (length == 0 || !after.accept('=')) return;
  text = after;
  text.skip_blank_lines();
}

/// Whether `word` is none of those that terms are made of, nor a label with a slip in it.
bool is_prose(std::string_view word) {
  const auto paulis = std::ranges::count_if(word, [](char c) { return pauli_of(c).has_value(); });
  if (word.size() < 3 || 2 * static_cast<std::size_t>(paulis) >= word.size() || names_non_finite(word)) return false;
  return std::ranges::none_of(
      std::initializer_list<std::string_view>{"paulix", "pauliy", "pauliz", "identity", "wires", "qml", "numpy",
                                              "float", "complex", "int", "sparsepauliop"},
      [&](std::string_view known) { return is_spelled(word, known); });
}

bool has_prose(std::string_view line) {
  for (std::size_t end = 0, start = 0; start < line.size(); start = end + 1) {
    for (end = start; end < line.size() && is_letter(line[end]);) ++end;
    if (is_prose(line.substr(start, end - start))) return true;
  }
  return false;
}

/// Whether the line starts as a term would, so that to skip it could lose one.
bool starts_like_term(Scanner text) {
  if (text.at_quote()) text.take(1);
  const std::string_view word = text.word();
  if (word.empty()) return std::string_view("0123456789+-.([{").find(text.peek()) != nowhere;
  return std::ranges::all_of(word, [](char c) { return pauli_of(c).has_value(); });
}

struct Header {
  Scanner line;
  RowLayout layout;
  std::vector<std::string> names = {};
};

Column column_named(const std::string& name) {
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != nowhere; });
  };
  if (has({"index", "number", "count"})) return Column::ignored;
  if (has({"imag", "_im", "im("}) || name == "im") return Column::imaginary;
  if (has({"coef", "real", "value", "amplitude"}) || name == "re" || name == "c") return Column::real;
  if (has({"weight"})) return Column::ignored;  // as in "pauli_weight"
  return has({"pauli", "label", "string", "term", "operator", "word"}) || name == "op" ? Column::string
                                                                                       : Column::ignored;
}

std::optional<Header> as_header(const Scanner& text) {
  const std::string line = in_lower_case(text.line());
  const std::size_t first = line.find_first_of(",;|");
  Header header{text, {.separator = first == nowhere ? ' ' : line[first]}};
  std::vector<Column>& columns = header.layout.columns;
  const bool has_coefficient = line.find("coef") != nowhere;
  for (std::size_t end = 0, start = 0; start <= line.size(); start = end + 1) {
    end = std::min(line.find(header.layout.separator, start), line.size());
    std::string& name = header.names.emplace_back(line.substr(start, end - start));
    std::erase_if(name, [](char c) { return c == '"' || c == '\'' || c == ' '; });
    columns.push_back(name == "weight" && !has_coefficient ? Column::real : column_named(name));
  }
  const bool is_header =
      std::ranges::count(columns, Column::string) > 0 && std::ranges::count(columns, Column::real) > 0;
  return is_header ? std::optional(header) : std::nullopt;
}

void check_columns(const Header& header, const Terms& terms) {
  const std::vector<Column>& columns = header.layout.columns;
  std::vector<std::string> ignored;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = header.names[i];
    if (columns[i] != Column::ignored) {
      if (std::ranges::count(columns, columns[i]) == 1) continue;
      header.line.fail("the column " + in_quotes(name) + " and a later one seem to hold the same; rename one of them");
    }
    if (name.starts_with("qubit") || name.starts_with("wire") || name == "indices") {
      header.line.fail("a column of " + in_quotes(name) +
                       " is not supported; give each operator its qubit, as in 'X0 Z2'");
    }
    if (!name.empty() && name != "index" && ignored.size() < most_title_lines) ignored.push_back(in_quotes(name));
  }
  if (!ignored.empty()) terms.warn(header.line.offset(), "these columns are ignored: " + joined(ignored));
}

/// Takes titles, and the header below them if there is one. Returns the layout if that header has separators.
std::optional<RowLayout> skip_heading(Scanner& text, const Terms& terms) {
  std::optional<Header> header;
  std::optional<Scanner> first_term;  // the first line, after any header, that may be one
  std::size_t doubtful_title = nowhere;
  Scanner line = text;
  for (std::size_t lines = 0; lines < most_title_lines && !line.at_end(); ++lines, line.next_line()) {
    Scanner unnamed = line;
    accept_name(unnamed);
    const std::string_view words = at_nested(unnamed) ? "[" : line.line();
    if (is_spelled(words, "fermionoperator:")) line.fail("this is a fermionic operator; map it to qubits first");
    if (words.find_first_not_of("=_,;| \"") == nowhere) continue;
    const bool is_term = words == "[" || (!has_prose(words) && starts_like_term(line));
    const std::optional<Header> found = is_term ? std::nullopt : as_header(line);
    if (found || is_spelled(words, "qubitoperator:")) {
      header = found;
      first_term.reset();
      doubtful_title = nowhere;
    } else if (!first_term && (header || is_term || starts_like_term(line) || !has_prose(words))) {
      first_term = line;
    } else if (!first_term && doubtful_title == nowhere && std::ranges::any_of(words, is_digit)) {
      doubtful_title = line.offset();
    }
    if (is_term) break;
  }
  if (!first_term) return {};
  if (doubtful_title != nowhere)
    terms.warn(doubtful_title, "this line is taken for a title; start it with '#' to confirm that");
  text = *first_term;
  // Between spaces, a name may be several words, so the rows must speak for themselves.
  if (!header || header->layout.separator == ' ' || text.line().find(header->layout.separator) == nowhere) return {};
  check_columns(*header, terms);
  return header->layout;
}

/// What the first line of terms looks like.
enum class Shape : std::uint8_t {
  formula,
  row,
  lone_number,
  lone_string,
  string_and_signed_number,  ///< "Z0 -0.5" is a row only among other rows
};

Shape shape_of(Scanner text) {
  const std::string_view line = text.line();
  const Scanner start = text;
  std::size_t depth = 0;
  std::size_t first_gap = nowhere;  // before a number, outside brackets
  bool has_operator = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (depth == 0 && std::string_view(",;:|\"'").find(line[at]) != nowhere) return Shape::row;
    if (depth == 0 && first_gap == nowhere && at > 0 && line[at - 1] == ' ' && line[at] != ' ') {
      Scanner number = text;
      number.take(at);
      if (accept_coefficient(number, Comma::separator)) first_gap = at;
    }
    if (first_gap == nowhere && (line[at] == '+' || line[at] == '-')) has_operator = true;
    if (line[at] == '(' || line[at] == '[') ++depth;
    if ((line[at] == ')' || line[at] == ']') && depth > 0) --depth;
  }
  if (accept_coefficient(text, Comma::separator)) {
    if (text.at_line_end()) return Shape::lone_number;
    if (is_digit(text.peek())) return Shape::row;
    if (!line.starts_with("0 ") || first_gap == nowhere) return Shape::formula;  // else the 0 may number the row
  }
  if (has_operator) return Shape::formula;
  if (first_gap == nowhere) return Shape::lone_string;
  text = start;
  text.take(first_gap);
  const bool is_signed = text.at_sign();
  while (accept_coefficient(text, Comma::separator)) {
  }
  if (!text.at_line_end()) return Shape::formula;
  const bool is_indexed = std::ranges::any_of(line.substr(0, first_gap), is_digit);
  return is_signed && is_indexed ? Shape::string_and_signed_number : Shape::row;
}

std::optional<RowLayout> rows_without_header(const Scanner& text) {
  Scanner second = text;
  second.next_line();
  const Shape shape = shape_of(text);
  if (shape == Shape::row || (shape == Shape::string_and_signed_number && !second.at_end())) return RowLayout{};
  if (second.at_end() || (shape != Shape::lone_number && shape != Shape::lone_string)) return {};
  if (shape_of(second) != (shape == Shape::lone_number ? Shape::lone_string : Shape::lone_number)) return {};
  Scanner third = second;
  third.next_line();
  const bool may_be_constant = second.at_sign() && third.at_end() && std::ranges::any_of(text.line(), is_digit);
  return may_be_constant ? std::nullopt : std::optional(RowLayout{.spans_two_lines = true});
}

}  // namespace

PauliSum read_any(const SourceText& source, const ReadPauliSumOptions& options) {
  Terms terms(source, options);
  Scanner text(source);
  text.skip_blank_lines();
  std::optional<RowLayout> rows = skip_heading(text, terms);
  if (!rows) accept_name(text);
  const bool is_nested = !rows && at_nested(text);
  if (!rows && !is_nested) rows = rows_without_header(text);
  if (is_nested) {
    read_nested(text, terms);
  } else if (rows) {
    read_rows(text, *rows, terms);
  } else {
    read_formula(text, terms);
  }
  return std::move(terms).finish();
}

}  // namespace coset::detail::sums

coset::PauliSum coset::parse_pauli_sum(std::string_view text, const ReadPauliSumOptions& options) {
  return detail::sums::read_any({"<text>", std::string(text), detail::SourceText::Quoted::made_plain}, options);
}
