// Reads a Pauli sum that is written as a table.
#include <coset/core/wording.hpp>
#include <coset/io/sums/layouts.hpp>

#include <fmt/core.h>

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

/// Whether `text` starts with an operator and its qubit, as "X0" or "X(0)" does.
bool starts_with_factor(std::string_view text) {
  return text.size() > 1 && pauli_of(text[0]) && (is_digit(text[1]) || text[1] == '(' || text[1] == '_');
}

class RowReader {
 public:
  RowReader(Scanner text, const RowLayout& layout, Terms& terms) : text_(text), layout_(layout), terms_(terms) {}

  void read_all() {
    for (; !text_.at_end(); text_.skip_blank_lines()) {
      const Scanner start = text_;
      row_ = {};
      layout_.columns.empty() ? read_line() : read_named_cells();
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
    const Comma comma = comma_in(text_.line());
    while (!text_.at_line_end()) {
      if (row_separators.find(text_.peek()) == std::string_view::npos) {
        read_cell({}, comma);
      } else {
        text_.take(1);
      }
    }
  }

  void read_named_cells() {
    const Scanner line = text_;
    const std::vector<Column>& columns = layout_.columns;
    const std::vector<std::string_view> cells = split_cells(line, layout_.separator, columns.size() - 1);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const bool continues_note = layout_.separator == ' ' && columns.back() == Column::ignored;
      if (cell < columns.size() ? columns[cell] == Column::ignored : continues_note) continue;
      text_ = line.within(cells[cell]);
      if (text_.at_line_end()) continue;
      if (cell >= columns.size()) text_.fail("this row has more cells than the header");
      if (columns[cell] == Column::unknown) {
        if (!may_matter(cells[cell])) continue;
        text_.fail(
            fmt::format("the column {} is not understood, and may change the terms; work it into the coefficients, or "
                        "put 'note' in its name to skip it",
                        in_quotes(layout_.names[cell])));
      }
      read_cell(columns[cell], layout_.separator == ';' ? Comma::decimal_point : comma_in(cells[cell]));
      if (!text_.at_line_end()) text_.fail_expected("the end of the cell");
    }
    text_ = line;
    text_.next_line();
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
      if (start.peek() == '(' && number->real() > 0) check_brackets(start);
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
        check_is_no_qubit(after);
        terms_.add_label(letter, text_.offset());  // of a sum on one qubit
        text_ = after;
        return;
      }
    }
    terms_.read_string(text_);
  }

  /// Refuses "Z 3", whose number is at `after`, unless only one of its readings fits the circuit.
  void check_is_no_qubit(Scanner after) const {
    after.accept('(');
    const std::string digits(after.digits());
    const bool is_whole = !digits.empty() && after.peek(digits.size()) != ',' && after.peek(digits.size()) != '/' &&
                          after.decimal() == digits && after.peek(digits.size()) != '+';
    if (!is_whole || (terms_.options().qubits == 1 && parse_whole_number(digits) != 0)) return;
    const std::string letter(text_.word());
    text_.fail(fmt::format("this number could be a qubit or a coefficient; write {} or {}", in_quotes(letter + digits),
                           in_quotes(digits + ' ' + letter + '0')));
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

  /// Refuses "(0.5)", which is how a spreadsheet may write -0.5.
  static void check_brackets(Scanner cell) {
    const Scanner start = cell;
    cell.take(1);
    cell.take(cell.decimal().size());
    if (cell.peek() == ')') start.fail("these brackets could stand for a minus sign; write '0.5' or '-0.5'");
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
    std::erase(codes_, ' ');
    if (codes_.size() == 1 && text_.char_at(text_.offset() - 1) != ' ') return false;  // an imaginary part
    if (!terms_.has_order()) {
      text_.fail(in_quotes(line) + " is no Pauli string, and as QuEST's codes it does not say which end is qubit 0; " +
                 "give " + spelling.option("qubit_order", "left") + " for QuEST 3, or " +
                 spelling.option("qubit_order", "right") + " for QuEST 4");
    }
    terms_.add_label(codes_, text_.offset());
    text_.take(line.size());
    return true;
  }

  Scanner text_;
  const RowLayout& layout_;
  Terms& terms_;
  Row row_;
  double rows_ = 0;  // how many came before `row_`
  std::string codes_;
  std::optional<std::size_t> doubtful_comma_;
  bool has_decimal_comma_ = false;  // whether some comma can be nothing but a decimal point
};

}  // namespace

bool may_matter(std::string_view cell) {
  return cell.find_first_not_of(" \"") != std::string_view::npos &&
         cell.find_first_not_of(" \"0123456789+-.,;/%()[]eEij") == std::string_view::npos;
}

std::vector<std::string_view> split_cells(const Scanner& text, char separator, std::size_t plain_cells) {
  const std::string_view all = text.source().text();
  const auto separates = [&](std::size_t at) {
    return separator == '\t' ? text.source().was_tab(at) : all[at] == separator;
  };
  // A scanner has passed the tabs that start its line.
  std::size_t start = separator == '\t' ? all.rfind('\n', text.offset()) + 1 : text.offset();  // npos + 1 is 0
  std::vector<std::string_view> cells;
  std::size_t at = start;
  for (; text.char_at(at) != '\n'; ++at) {
    if (is_letter(all[at]) || is_digit(all[at])) continue;
    const bool starts_comment = all[at] == '#' || all.substr(at, 2) == "//";
    if (starts_comment && cells.size() >= plain_cells && !starts_with_spreadsheet_error(all.substr(at))) break;
    if (const std::size_t kind = std::string_view("\"([").find(all[at]); kind != std::string_view::npos) {
      const std::size_t end = all.find_first_of(std::string{"\")]"[kind], '\n', kind == 0 ? '\n' : all[at]}, at + 1);
      if (text.char_at(end) == "\")]"[kind]) at = end;
    } else if (separates(at)) {
      const std::string_view cell = all.substr(start, at - start);
      if (separator == ' ' && starts_with_factor(cell) && starts_with_factor(all.substr(at + 1))) continue;
      if (separator != ' ' || !cell.empty()) cells.push_back(cell);
      start = at + 1;
    }
  }
  const std::string_view last = all.substr(start, at - start);
  if (last.find_first_not_of(' ') != std::string_view::npos) cells.push_back(last);
  return cells;
}

void read_rows(Scanner text, const RowLayout& layout, Terms& terms) { RowReader(text, layout, terms).read_all(); }

}  // namespace coset::detail::sums
