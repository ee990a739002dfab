// The ways in which a text can lay out the terms of a Pauli sum. Each reader takes the rest of the text.
#pragma once

#include <coset/io/pauli_sum_file.hpp>
#include <coset/io/sums/terms.hpp>
#include <coset/io/text/scanner.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail::sums {

/// Bounds the recursion of the readers.
inline constexpr std::size_t max_depth = 100;

/// Recognizes the layout, and reads the sum.
PauliSum read_any(const SourceText& source, const ReadPauliSumOptions& options);

/// Terms between signs or on lines of their own: "0.5 X0 Y3 - 2 Z1". OpenFermion and PennyLane print these.
void read_formula(Scanner text, Terms& terms);

/// JSON, or Python's lists, tuples and dictionaries.
void read_nested(Scanner text, Terms& terms);

enum class Column : std::uint8_t { string, real, imaginary, ignored };

/// What is known of a table before its first row.
struct RowLayout {
  std::vector<Column> columns = {};  ///< empty if there is no header
  char separator = ' ';              ///< that of the header
  bool spans_two_lines = false;
};

/// One term in each row, with the string before or after the coefficient.
void read_rows(Scanner text, const RowLayout& layout, Terms& terms);

}  // namespace coset::detail::sums
