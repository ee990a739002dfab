#include "shared_folder.hpp"

#include <cstdlib>
#include <iostream>

namespace coset::test {
namespace {

bool missing = false;

std::filesystem::path shared_folder() {
  if (const char* chosen = std::getenv("COSET_SHARED_DIR")) return chosen;
  return std::filesystem::path(COSET_SOURCE_DIR).parent_path() / "shared";
}

}  // namespace

std::optional<std::filesystem::path> shared_file(const std::filesystem::path& relative) {
  std::filesystem::path path = shared_folder() / relative;
  if (std::filesystem::exists(path)) return path;
  missing = true;
  std::cout << "SKIPPED: this test reads " << path.string() << ", which is absent\n";
  return std::nullopt;
}

bool shared_file_was_missing() { return missing; }

}  // namespace coset::test
