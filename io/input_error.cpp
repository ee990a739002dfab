#include <coset/io/input_error.hpp>

#include <algorithm>
#include <cstring>

namespace coset {

InputError::InputError(const std::string& source, const std::string& cause)
    : std::runtime_error(source + ": " + cause), cause_length_(cause.size()) {}

InputError::InputError(const std::string& source, std::size_t line, std::size_t column, const std::string& cause)
    : std::runtime_error(source + ':' + std::to_string(line) + ':' + std::to_string(column) + ": " + cause),
      line_(line),
      column_(column),
      cause_length_(cause.size()) {}

const char* InputError::cause() const {
  const std::size_t length = std::strlen(what());
  return what() + (length - std::min(length, cause_length_));
}

}  // namespace coset
