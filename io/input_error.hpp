#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace coset {

/// A file or text that cannot be read. `what()` is "SOURCE:LINE:COLUMN: CAUSE", or "SOURCE: CAUSE" if the fault has no
/// one place.
class InputError : public std::runtime_error {
 public:
  InputError(const std::string& source, const std::string& cause);
  InputError(const std::string& source, std::size_t line, std::size_t column, const std::string& cause);

  /// From 1, or 0 if the fault has no one place. Columns count characters, not bytes.
  std::size_t line() const { return line_; }
  std::size_t column() const { return column_; }

  /// The end of `what()`, without the place.
  const char* cause() const;

 private:
  std::size_t line_ = 0;
  std::size_t column_ = 0;
  std::size_t cause_length_;
};

namespace detail {

/// Spells the ways out that the messages of the readers suggest, as the user of a front end would write them.
struct Spelling {
  /// Giving `value` to the option `name`, such as "qubit_order".
  std::string (*option)(const std::string& name, const std::string& value);
  /// Giving a value to the circuit's input `name`.
  std::string (*input)(const std::string& name);
};

/// It starts as that of the command: "--qubit-order left" and "--set theta=VALUE". Another front end replaces it once,
/// before it reads anything.
extern Spelling spelling;

}  // namespace detail
}  // namespace coset
