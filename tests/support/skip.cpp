#include "skip.hpp"

#include <iostream>

namespace coset::test {
namespace {

int skips = 0;

}  // namespace

void skip(const std::string& reason) {
  ++skips;
  std::cout << "SKIPPED: " << reason << '\n';
}

int skips_so_far() { return skips; }

}  // namespace coset::test
