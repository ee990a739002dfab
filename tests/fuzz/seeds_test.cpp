// The short form of run.sh, for any compiler: the seeds, and seeded damage to them.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include "targets.hpp"

namespace coset::test {
namespace {

/// Cuts a piece out, repeats one somewhere else, or changes a byte.
void damage(std::string& text, std::mt19937_64& random) {
  const std::size_t at = random() % text.size();
  const std::string piece = text.substr(random() % text.size(), 1 + random() % 12);
  const auto kind = random() % 3;
  if (kind == 0 && text.size() > piece.size()) text.erase(at, piece.size());
  if (kind == 1) text.insert(at, piece);
  if (kind == 2) text[at] = static_cast<char>(random());
}

TEST_CASE("each parser takes its seeds, and takes or refuses them when they are damaged") {
  int seeds = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(COSET_FUZZ_SEEDS)) {
    if (!entry.is_regular_file()) continue;
    ++seeds;
    const std::string target = entry.path().parent_path().filename();
    std::ostringstream seed;
    seed << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    CAPTURE(entry.path());
    CHECK(fuzz(target, seed.str()));

    std::mt19937_64 random(1);
    for (int round = 0; round < 300; ++round) {
      std::string text = seed.str();
      for (int count = 0; count <= round % 3; ++count) damage(text, random);
      CAPTURE(text);
      CHECK_NOTHROW(fuzz(target, text));
    }
  }
  CHECK(seeds > 0);
}

}  // namespace
}  // namespace coset::test
