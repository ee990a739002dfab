#include <coset/io/input_error.hpp>

#include <coset/core/wording.hpp>

#include <algorithm>
#include <cstring>

namespace coset {

InputError::InputError(const std::string& source, const std::string& cause)
    : std::runtime_error(detail::printable(source + ": " + cause)), cause_length_(detail::printable(cause).size()) {}

InputError::InputError(const std::string& source, std::size_t line, std::size_t column, const std::string& cause)
    : InputError(source + ':' + std::to_string(line) + ':' + std::to_string(column), cause) {
  line_ = line;
  column_ = column;
}

const char* InputError::cause() const {
  const std::size_t length = std::strlen(what());
  return what() + (length - std::min(length, cause_length_));
}

constinit detail::Spelling detail::spelling = {
    .option =
        [](const std::string& name, const std::string& value) {
          std::string flag = "--" + name;
          std::ranges::replace(flag, '_', '-');
          return flag + ' ' + value;
        },
    .input = [](const std::string& name) { return "--set " + name + "=VALUE"; }};

}  // namespace coset
