// The ways in which a text can lay out the terms of a Pauli sum. Each reader takes the rest of the text.
#pragma once

#include <coset/io/pauli_sum_file.hpp>
#include <coset/io/sums/terms.hpp>
#include <coset/io/text/scanner.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace coset::detail::sums {

/// Bounds the recursion of the readers.
inline constexpr std::size_t max_depth = 100;

/// parse_pauli_sum and read_pauli_sum, for a caller that must also know the length of the labels.
Reading parse_text(std::string_view text, const ReadPauliSumOptions& options);
Reading read_file(const std::filesystem::path& file, const ReadPauliSumOptions& options);

/// Recognizes the layout, and reads the sum.
Reading read_any(const SourceText& source, const ReadPauliSumOptions& options);

/// Terms between signs or on lines of their own: "0.5 X0 Y3 - 2 Z1". Products of brackets are multiplied out.
void read_formula(Scanner text, Terms& terms);

/// JSON, or Python's lists, tuples and dictionaries, or an operator as Qiskit or Cirq shows it.
bool at_nested(Scanner text);
void read_nested(Scanner text, Terms& terms);

/// What the name of a column says that it holds.
enum class Column : std::uint8_t {
  string,
  real,
  imaginary,
  ignored,      ///< such as an index or a note
  unknown,      ///< skipped if it holds words, and refused if it holds numbers
  unsupported,  ///< such as the qubits or the sign of each term
};

/// `name` is in lower case.
Column column_named(std::string_view name);

/// Whether a cell has something other than words, as "-1", "+" and "[0 1]" do, and so could change its term.
bool may_matter(std::string_view cell);

/// What is known of a table before its first row.
struct RowLayout {
  std::vector<Column> columns = {};     ///< empty if there is no header
  std::vector<std::string> names = {};  ///< of the columns
  char separator = ' ';                 ///< that of the header
  bool spans_two_lines = false;
};

/// One term in each row, with the string before or after the coefficient.
void read_rows(Scanner text, const RowLayout& layout, Terms& terms);

/// The cells of the line that `text` is at, with their spaces and quotes, and without an empty last one. A separator
/// does not count inside quotes or brackets, nor a space between two operators. No comment starts in the first
/// `plain_cells`, which may be notes.
std::vector<std::string_view> split_cells(const Scanner& text, char separator, std::size_t plain_cells = 0);

}  // namespace coset::detail::sums
