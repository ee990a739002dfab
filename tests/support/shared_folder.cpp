#include "shared_folder.hpp"

#include <cstdlib>

#include "skip.hpp"

namespace coset::test {
namespace {

std::filesystem::path shared_folder() {
  if (const char* chosen = std::getenv("COSET_SHARED_DIR")) return chosen;
  return std::filesystem::path(COSET_SOURCE_DIR).parent_path() / "shared";
}

}  // namespace

std::optional<std::filesystem::path> shared_file(const std::filesystem::path& relative) {
  std::filesystem::path path = shared_folder() / relative;
  if (std::filesystem::exists(path)) return path;
  skip("this test reads " + path.string() + ", which is absent");
  return std::nullopt;
}

}  // namespace coset::test
