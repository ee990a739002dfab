#pragma once

#include <string>

namespace coset::test {

/// Says that some check cannot be made here. Unless another fails, CTest then reports the whole program as skipped, so
/// give such tests a program of their own.
void skip(const std::string& reason);

int skips_so_far();

}  // namespace coset::test
