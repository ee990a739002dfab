#include <coset/io/product_state_text.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>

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

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);  // npos + 1 is 0
}

/// A line has one kind of separator, so a decimal comma never passes for one.
std::vector<std::string_view> split_fields(std::string_view line) {
  const char separator = line.find(';') != std::string_view::npos   ? ';'
                         : line.find(',') != std::string_view::npos ? ','
                                                                    : ' ';
  std::vector<std::string_view> fields;
  while (!line.empty()) {
    const std::string_view field = line.substr(0, line.find(separator));
    if (separator != ' ' || !field.empty()) fields.push_back(trimmed(field, " \""));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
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
      parse_line(line.substr(0, comment));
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
    if (fields.empty() || (qubits_.empty() && accept_heading(fields))) return;
    std::array<double, 3> vector = {};
    for (std::size_t column = 0; column < std::min(fields.size(), columns_.size()); ++column) {
      if (columns_[column] != index_column) {
        vector[axes.find(columns_[column])] = parse_component(fields[column]);
      } else if (parse_whole_number(fields[column]) != qubits_.size()) {
        fail(fields[column], "expected qubit " + std::to_string(qubits_.size()) + " on this line, but found " +
                                 in_quotes(fields[column]));
      }
    }
    if (fields.size() != columns_.size()) {
      fail(fields[0], "expected " + std::to_string(columns_.size()) +
                          " numbers, each with a decimal point if any, but the line has " + with_commas(fields.size()));
    }
    try {
      qubits_.push_back(ProductState(std::vector{BlochVector{vector[0], vector[1], vector[2]}})[0]);
    } catch (const std::invalid_argument&) {
      fail(fields[0], "the Bloch vector of qubit " + std::to_string(qubits_.size()) +
                          " is longer than 1; if it was rounded, give it nine digits or more");
    }
  }

  /// Takes a line that names the columns. One that has no name, as pandas writes it, numbers the qubits.
  bool accept_heading(const std::vector<std::string_view>& fields) {
    std::string columns;
    for (const std::string_view field : fields) {
      const bool is_index = field.empty() || std::ranges::equal(field, std::string_view("qubit"), {}, to_lower);
      const bool is_axis = field.size() == 1 && axes.find(to_lower(field[0])) != std::string_view::npos;
      columns += is_index ? index_column : (is_axis ? to_lower(field[0]) : '?');
    }
    if (columns.find_first_of(axes) == std::string::npos) return false;
    if (const std::size_t unknown = columns.find('?'); unknown != std::string::npos) {
      fail(fields[unknown], "unknown column " + in_quotes(fields[unknown]) + "; the columns are x, y, z and qubit");
    }
    for (const char axis : axes) {
      if (std::ranges::count(columns, axis) != 1) fail(fields[0], std::string("expected one column named ") + axis);
    }
    columns_ = columns;
    return true;
  }

  double parse_component(std::string_view field) const {
    if (const std::optional<double> value = parse_signed_decimal(field)) return *value;
    if (field.empty()) fail(field, "a number is missing here");
    const bool has_comma = field.find(',') != std::string_view::npos;
    fail(field, "expected a finite number" + std::string(has_comma ? " with a decimal point" : "") + ", but found " +
                    in_quotes(field));
  }

  const SourceText& source_;
  std::string columns_{axes};  // an axis or `index_column` for each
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
