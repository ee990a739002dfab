#pragma once

#include <coset/io/input_error.hpp>

#include <string>

namespace coset::test {

/// The message of the `Error` that `action` throws.
template <class Error = InputError, class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace coset::test
