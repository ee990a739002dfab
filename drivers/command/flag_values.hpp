// The values of flags. They are converted here and not by CLI11, which reads "010" as 8 and takes "nan" for a number.
// Each function throws UsageError, naming `flag`.
#pragma once

#include <cstdint>
#include <string>

#include "subcommand.hpp"

namespace coset::command {

/// Throws "FLAG must be WANTED, not 'GIVEN'".
[[noreturn]] void refuse(const std::string& flag, const std::string& wanted, const std::string& given);

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least,
                          std::uint64_t most = 1'000'000'000);

/// A finite number.
double parse_number(const std::string& flag, const std::string& text);

/// A finite number that is not negative.
double parse_magnitude(const std::string& flag, const std::string& text);

/// Bytes: a number, then perhaps K, M, G or T for a power of 1024, then perhaps B or iB.
std::uint64_t parse_size(const std::string& flag, const std::string& text);

/// Any text but an empty one.
std::string parse_path(const std::string& flag, const std::string& text);

/// One of `built_backends()`, in any case.
std::string parse_backend(std::string name);

}  // namespace coset::command
