// Reads a Pauli sum that is written as a table.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <algorithm>
#include <optional>
#include <string>

namespace coset::detail::sums {
namespace {

constexpr std::string_view row_separators = ",;:|";

/// Commas separate the cells of a line, unless semicolons do, or each comma is inside a word that is one number.
Comma comma_in(std::string_view line) {
  constexpr std::size_t none = std::string_view::npos;
  if (line.find(';') != none) return Comma::decimal_point;
  for (std::size_t at = line.find(','); at != none; at = line.find(',', at + 1)) {
    const std::size_t first = line.rfind(' ', at) + 1;  // npos + 1 is 0
    const std::string_view word = line.substr(first, line.find(' ', at) - first);
    const bool is_number = word.find_first_not_of("0123456789+-eE,") == none && std::ranges::count(word, ',') == 1;
    if (!is_number || word.front() == ',' || word.back() == ',') return Comma::separator;
  }
  return line.find(',') == none ? Comma::separator : Comma::decimal_point;
}

/// Whether `number` is like "1,234", whose comma may as well separate thousands.
bool may_group_thousands(std::string_view number) {
  const std::size_t comma = number.find(',');
  const std::size_t first = number.find_first_of("0123456789");
  return number[first] != '0' && comma - first <= 3 && decimal_length(number.substr(comma + 1)) == 3;
}

class RowReader {
 public:
  RowReader(Scanner text, const RowLayout& layout, Terms& terms) : text_(text), layout_(layout), terms_(terms) {}

  void read_all() {
    for (; !text_.at_end(); text_.skip_blank_lines()) {
      const Scanner start = text_;
      row_ = {};
      read_line();
      if (!row_.has_string && !row_.real && !row_.imaginary) continue;  // a spreadsheet's empty row
      if (layout_.spans_two_lines && row_.has_string != row_.real.has_value()) {
        text_.skip_blank_lines();
        read_line();
      }
      ++rows_;
      if (!row_.has_string) start.fail("this coefficient has no Pauli string; write the identity as 'I'");
      if (!row_.real) start.fail("this Pauli string has no coefficient");
      terms_.end_term(*row_.real + Coefficient(0, row_.imaginary.value_or(0)), start.offset());
    }
    if (doubtful_comma_ && !has_decimal_comma_) {
      text_.source().fail(*doubtful_comma_,
                          "a comma in a number is ambiguous; use a decimal point, and no thousands separator");
    }
  }

 private:
  struct Row {
    bool has_string = false;
    bool is_string_first = false;
    std::optional<Coefficient> real;
    std::optional<double> imaginary;
  };

  void read_line() {
    const bool counts_separators = layout_.separator != ' ';
    const Comma comma = layout_.separator == ',' ? Comma::separator : comma_in(text_.line());
    for (std::size_t cell = 0; !text_.at_line_end();) {
      const char next = text_.peek();
      if (counts_separators ? next == layout_.separator : row_separators.find(next) != std::string_view::npos) {
        text_.take(1);
        cell += counts_separators ? 1 : 0;
      } else if (!counts_separators) {
        read_cell({}, comma);
      } else if (cell >= layout_.columns.size()) {
        text_.fail("this row has more cells than the header");
      } else if (layout_.columns[cell] == Column::ignored) {
        skip_cell();
      } else {
        read_cell(layout_.columns[cell], comma);
        if (!text_.at_line_end() && text_.peek() != layout_.separator) text_.fail_expected("the end of the cell");
      }
    }
  }

  void skip_cell() {
    std::size_t length = 0;
    for (bool is_quoted = false; text_.peek(length) != '\n'; ++length) {
      if (text_.peek(length) == '"') is_quoted = !is_quoted;
      if (text_.peek(length) == layout_.separator && !is_quoted) break;
    }
    text_.take(length);
  }

  void read_cell(std::optional<Column> column, Comma comma) {
    const char quote = text_.at_quote() ? text_.peek() : '\0';
    if (quote != '\0') {
      text_.take(1);
      if (text_.accept(quote)) return;
      comma = text_.peek() == '(' ? Comma::separator : Comma::decimal_point;
    }
    const Scanner start = text_;
    if (!column && row_.real && !row_.has_string && !layout_.spans_two_lines && accept_codes()) {
      row_.has_string = true;
    } else if (const std::optional<Coefficient> number = accept_coefficient(text_, comma)) {
      if (comma == Comma::decimal_point) note_comma(start);
      add_number(*number, column, start);
    } else {
      if (column && column != Column::string) text_.fail_expected("a coefficient");
      if (row_.has_string) text_.fail_expected("a coefficient or the end of the line");
      read_string();
    }
    if (quote != '\0') text_.expect(quote);
  }

  void read_string() {
    row_.has_string = true;
    if (const std::string_view letter = text_.word(); letter.size() == 1 && pauli_of(letter[0]) > Pauli::I) {
      Scanner after = text_;
      after.take(1);
      const char next = text_.peek(1);
      if (!is_digit(next) && next != '(' && next != '[' && next != '_' && !is_letter(after.peek())) {
        terms_.add_label(letter, text_.offset());  // of a sum on one qubit
        text_ = after;
        return;
      }
    }
    terms_.read_string(text_);
  }

  void add_number(Coefficient number, std::optional<Column> column, const Scanner& start) {
    if (column == Column::string) start.fail_expected("a Pauli string");
    // As pandas writes it, a row starts with its number.
    const bool follows_index = !column && row_.has_string && !row_.is_string_first && row_.real == Coefficient(rows_);
    if (column != Column::imaginary && (!row_.real || (follows_index && !row_.imaginary))) {
      row_.real = number;
      row_.is_string_first = row_.has_string;
    } else if (!row_.imaginary && number.imag() == 0) {
      row_.imaginary = number.real();
    } else {
      start.fail("this row has more numbers than a real and an imaginary part; name the columns in a header");
    }
  }

  void note_comma(const Scanner& start) {
    const std::string_view number = start.rest().substr(0, text_.offset() - start.offset());
    const std::size_t comma = number.substr(0, number.find_first_of("#/")).find(',');
    if (comma == std::string_view::npos) return;
    if (!may_group_thousands(number)) has_decimal_comma_ = true;
    if (!doubtful_comma_) doubtful_comma_ = start.offset() + comma;
  }

  /// Takes the rest of the line if it is QuEST's codes for I, X, Y and Z.
  bool accept_codes() {
    const std::string_view line = text_.line();
    if (line.empty() || line.find_first_not_of("0123 ") != std::string_view::npos) return false;
    codes_ = line;
    const std::size_t spaces = std::erase(codes_, ' ');
    const bool is_spaced = spaces + 1 >= codes_.size();
    if (is_spaced && codes_.size() > 1 && !terms_.has_order()) {
      terms_.set_own_order(QubitOrder::left, "QuEST 3's format", text_.offset());
      terms_.warn(text_.offset(),
                  "these codes are read with qubit 0 on the left, as in QuEST 3; give --qubit-order left to confirm "
                  "that, or --qubit-order right for QuEST 4");
    }
    terms_.add_label(codes_, text_.offset());
    text_.take(line.size());
    return true;
  }

  Scanner text_;
  const RowLayout& layout_;
  Terms& terms_;
  Row row_;
  double rows_ = 0;  // before it
  std::string codes_;
  std::optional<std::size_t> doubtful_comma_;
  bool has_decimal_comma_ = false;  // in some number where it can be nothing else
};

}  // namespace

void read_rows(Scanner text, const RowLayout& layout, Terms& terms) { RowReader(text, layout, terms).read_all(); }

}  // namespace coset::detail::sums
