#include <coset/io/product_state_text.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace coset {
namespace detail {
namespace {

constexpr std::string_view axes = "xyz";
constexpr char index_column = '#';
constexpr char note_column = '-';

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);  // npos + 1 is 0
}

/// A line has one kind of separator, so a decimal comma never passes for one.
std::vector<std::string_view> split_fields(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  while (!line.empty()) {
    const std::string_view cell = line.substr(0, line.find(separator));
    const std::string_view field = trimmed(cell, " \"[");
    if (separator != ' ' || !field.empty()) fields.push_back(field);
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

/// A number with a decimal point or a decimal comma. No component is large enough for a thousands separator.
std::optional<double> number_in(std::string_view field) {
  std::string plain(field);
  std::ranges::replace(plain, ',', '.');
  return field.starts_with(',') || field.ends_with(',') ? std::nullopt : parse_signed_decimal(plain);
}

std::vector<std::string_view> split_fields(std::string_view line) {
  // Brackets may enclose a vector, but not one number, since a spreadsheet may mean -0.5 by "(0.5)".
  line = trimmed(line, " ");
  if (line.starts_with('(') && line.find(')') == line.size() - 1) line = trimmed(line, "()");
  if (line.find(';') != std::string_view::npos) return split_fields(line, ';');
  std::vector<std::string_view> words = split_fields(line, ' ');
  const auto is_number = [](std::string_view word) { return number_in(word).has_value(); };
  const bool is_spaced =
      line.find(',') == std::string_view::npos || (words.size() > 2 && std::ranges::all_of(words, is_number));
  return is_spaced ? words : split_fields(line, ',');
}

/// The axis that a name such as "X", "<X>", "sx" or "bloch_x" stands for, or `index_column`, `note_column` or '?'.
char column_of(std::string_view field) {
  std::string name = in_lower_case(trimmed(field, "<>"));
  if (name.empty() || name == "qubit" || name == "index") return index_column;
  for (const std::string_view word : {"note", "comment", "remark", "name", "label"}) {
    if (name.find(word) != std::string::npos) return note_column;
  }
  std::erase_if(name, [](char c) { return c == '_' || c == ' '; });
  const std::string stem = name.substr(0, name.size() - 1);
  const bool is_axis = stem.empty() || stem == "s" || stem == "r" || stem == "sigma" || stem == "bloch";
  return is_axis && !name.empty() && axes.find(name.back()) != axes.npos ? name.back() : '?';
}

class StateParser {
 public:
  explicit StateParser(const SourceText& source) : source_(source) {}

  ProductState parse() && {
    for (std::string_view rest = source_.text(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      const std::size_t comment = std::min({line.find('#'), line.find("//"), line.size()});
      if (starts_with_spreadsheet_error(line.substr(comment))) {
        fail(line.substr(comment), "a spreadsheet's error stands in place of a value");
      }
      // A list of lists, as NumPy or JSON has it, may hold several vectors on a line.
      for (std::string_view row = line.substr(0, comment); !row.empty();) {
        const std::string_view vector = row.substr(0, row.find(']'));
        parse_line(vector);
        row.remove_prefix(std::min(row.find_first_not_of("], ", vector.size()), row.size()));
      }
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    if (qubits_.empty()) throw InputError(source_.name(), "has no Bloch vectors; expected a line like '0.6 0 0.8'");
    return ProductState(std::move(qubits_));
  }

 private:
  [[noreturn]] void fail(std::string_view at, const std::string& cause) const {
    source_.fail(static_cast<std::size_t>(at.data() - source_.text().data()), cause);
  }

  void parse_line(std::string_view line) {
    const std::vector<std::string_view> fields = split_fields(line);
    if (fields.empty() || (qubits_.empty() && (accept_heading(fields) || accept_title(fields)))) return;
    if (qubits_.empty() && title_.size() == fields.size()) {
      fail(title_[0], "this line could name the columns; call them x, y and z, or start it with '#' if it is a title");
    }
    std::array<double, 3> vector = {};
    for (std::size_t column = 0; column < std::min(fields.size(), columns_.size()); ++column) {
      if (columns_[column] == note_column) continue;
      if (columns_[column] != index_column) {
        vector[axes.find(columns_[column])] = parse_component(fields[column]);
      } else if (parse_whole_number(fields[column]) != qubits_.size()) {
        fail(fields[column],
             fmt::format("expected qubit {} on this line, but found {}", qubits_.size(), in_quotes(fields[column])));
      }
    }
    if (fields.size() > columns_.size() || fields.size() <= columns_.find_last_not_of(note_column)) {
      fail(fields[0],
           fmt::format("expected {} numbers, but the line has {}", columns_.size(), with_commas(fields.size())));
    }
    try {
      qubits_.push_back(ProductState(std::vector{BlochVector{vector[0], vector[1], vector[2]}})[0]);
    } catch (const std::invalid_argument&) {
      fail(fields[0],
           fmt::format("the Bloch vector of qubit {} is longer than 1; if it was rounded, give it nine digits or more",
                       qubits_.size()));
    }
  }

  /// Takes a line that names the columns. One that has no name, as pandas writes it, numbers the qubits.
  bool accept_heading(const std::vector<std::string_view>& fields) {
    std::string columns;
    for (const std::string_view field : fields) columns += column_of(field);
    if (columns.find_first_of(axes) == std::string::npos) return false;
    if (const std::size_t unknown = columns.find('?'); unknown != std::string::npos) {
      fail(fields[unknown],
           fmt::format("unknown column {}; the columns are x, y, z and qubit, and those with 'note' in their name",
                       in_quotes(fields[unknown])));
    }
    for (const char axis : axes) {
      if (std::ranges::count(columns, axis) != 1) fail(fields[0], std::string("expected one column named ") + axis);
    }
    columns_ = columns;
    title_.clear();
    has_heading_ = true;
    return true;
  }

  /// Takes a line of words, unless it could be a vector with a slip in it.
  bool accept_title(const std::vector<std::string_view>& fields) {
    const auto numbers =
        std::ranges::count_if(fields, [](std::string_view field) { return number_in(field).has_value(); });
    if (has_heading_ || (numbers > 1 && fields.size() < 5) || std::ranges::none_of(fields[0], is_letter) ||
        number_in(fields[0]) || names_non_finite(fields[0])) {
      return false;
    }
    title_ = fields;
    return true;
  }

  double parse_component(std::string_view field) const {
    if (const std::optional<double> value = number_in(field)) return *value;
    if (field.empty()) fail(field, "a number is missing here");
    fail(field, "expected a finite number, but found " + in_quotes(field));
  }

  const SourceText& source_;
  std::string columns_{axes};  // what column_of gives for each
  bool has_heading_ = false;
  std::vector<std::string_view> title_;  // the words of the last one
  std::vector<BlochVector> qubits_;
};

}  // namespace
}  // namespace detail

ProductState parse_product_state(std::string_view text) {
  return detail::StateParser(detail::SourceText("<text>", std::string(text))).parse();
}

ProductState read_product_state(const std::filesystem::path& file) {
  return detail::StateParser(detail::SourceText::load(file)).parse();
}

}  // namespace coset
