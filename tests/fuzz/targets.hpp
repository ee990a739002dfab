#pragma once

#include <string>
#include <string_view>

namespace coset::test {

/// Hands `bytes` to the parser that has the folder `target` under seeds/, and returns whether it took them.
///
/// Throws std::logic_error if the parser has broken a promise, and lets any exception but InputError through.
bool fuzz(std::string_view target, const std::string& bytes);

}  // namespace coset::test
