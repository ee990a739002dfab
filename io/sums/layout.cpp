// Tells from the first lines of a Pauli sum how it is laid out.
#include <coset/io/sums/layouts.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace coset::detail::sums {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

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
  if (line.find_first_of("\\$") != nowhere) return Shape::formula;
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
  const char before_gap = line[line.find_last_not_of(' ', first_gap - 1)];
  if (before_gap == '*' || before_gap == '/' || before_gap == '^') return Shape::formula;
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

void read_without_header(Scanner text, Terms& terms) {
  accept_name(text);
  if (at_nested(text)) return read_nested(text, terms);
  if (const std::optional<RowLayout> rows = rows_without_header(text)) return read_rows(text, *rows, terms);
  read_formula(text, terms);
}

}  // namespace

Reading read_any(const SourceText& source, const ReadPauliSumOptions& options) {
  Terms terms(source, options);
  Scanner text(source);
  text.skip_blank_lines();
  const Heading heading = skip_heading(text);
  try {
    heading.header ? read_rows(text, *heading.header, terms) : read_without_header(text, terms);
  } catch (const InputError& error) {
    const auto lines_above = std::ranges::count(source.text().substr(0, text.offset()), '\n');
    if (!heading.may_go_on || std::cmp_not_equal(error.line(), lines_above + 1)) throw;
    throw InputError(source.name(), error.line(), error.column(),
                     error.cause() + std::string("; if this line is a title, start it with '#'"));
  }
  return std::move(terms).finish();
}

Reading parse_text(std::string_view text, const ReadPauliSumOptions& options) {
  return read_any({"<text>", std::string(text), SourceText::Quoted::made_plain}, options);
}

}  // namespace coset::detail::sums

coset::PauliSum coset::parse_pauli_sum(std::string_view text, const ReadPauliSumOptions& options) {
  return detail::sums::parse_text(text, options).sum;
}
