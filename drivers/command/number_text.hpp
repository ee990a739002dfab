// Numbers as the command prints them, in any locale.
#pragma once

#include <charconv>
#include <string>

namespace coset::command {

/// As std::to_chars writes it.
std::string text_of(double number, std::chars_format format, int precision);

/// The shortest text that reads back as `number`.
std::string shortest_text(double number);

/// With fixed places where they show enough digits, so that a column lines up.
std::string value_text(double value);

/// With three digits.
std::string norm_text(double norm);

/// Rounded down, so that only a whole is 100%.
std::string percent_text(double share);

}  // namespace coset::command
