#include "keys.hpp"

#include <numeric>
#include <random>
#include <span>

namespace coset::test {
namespace {

using Bytes = std::span<std::uint8_t>;

/// Bytes that depend on `name` alone.
void derive(Bytes key, std::uint64_t name) {
  for (std::size_t i = 0; i < key.size(); i += 8) {
    const std::uint64_t word = detail::mix_bits(detail::mix_bits(name) + i);
    std::memcpy(&key[i], &word, std::min<std::size_t>(8, key.size() - i));
  }
}

void fill_key(Bytes key, std::size_t row, std::size_t count, Pattern pattern, std::mt19937_64& random) {
  derive(key, random());
  const Bytes high = key.subspan(std::min<std::size_t>(3, key.size()));
  switch (pattern) {
    case Pattern::uniform:
      break;
    case Pattern::outlier:
    case Pattern::low_bits:
      if (pattern == Pattern::low_bits || row != count * 2 / 3) std::ranges::fill(high, 0);
      break;
    case Pattern::holes:
      for (std::size_t i = 1; i < key.size(); i += 2) key[i] = 0x9c;
      break;
    case Pattern::sparse:
      for (std::uint8_t& byte : key) {
        const std::uint64_t word = random();
        byte &= word & (word >> 8);
      }
      break;
    case Pattern::few:
      derive(key, random() % 40);
      break;
    case Pattern::duplicates:
      derive(key, random() % (count / 4 + 1));
      break;
    case Pattern::clusters: {
      constexpr std::size_t lengths[] = {127, 128, 129, 256, 600};
      const std::size_t cluster = row % 7;
      if (cluster < std::size(lengths) && row / 7 < lengths[cluster] && key.size() > 2) derive(key.subspan(2), cluster);
      break;
    }
    case Pattern::ascending:
      std::ranges::fill(key, 0);
      std::memcpy(key.data(), &row, std::min(key.size(), sizeof row));
      break;
    case Pattern::constant:
      derive(key, 1);
      break;
  }
}

}  // namespace

std::string describe(Pattern pattern, std::size_t count, const SortOptions& options) {
  return std::to_string(count) + " keys of pattern " + std::to_string(static_cast<int>(pattern)) + ", bits " +
         std::to_string(options.bits.begin) + " to " + std::to_string(options.bits.end) +
         (options.descending ? ", descending" : ", ascending");
}

void fill_keys(void* keys, std::size_t count, std::size_t key_bytes, Pattern pattern, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t row = 0; row < count; ++row) {
    fill_key({static_cast<std::uint8_t*>(keys) + row * key_bytes, key_bytes}, row, count, pattern, random);
  }
}

BitRange random_bits(int key_bits, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  if (random() % 2 == 0) return {};
  const auto a = static_cast<int>(random() % (key_bits + 1));
  const auto b = static_cast<int>(random() % (key_bits + 1));
  return {std::min(a, b), std::max(a, b)};
}

std::vector<std::size_t> stable_order(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& less) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) { return less(a, b); });
  return rows;
}

bool bytes_less(const void* a, const void* b, int key_bits, BitRange range) {
  const int end = std::min(range.end, key_bits);
  for (int byte = (end + 7) / 8 - 1; byte >= range.begin / 8; --byte) {
    const unsigned mask = (0xffU >> std::max(0, 8 * byte + 8 - end)) & (0xffU << std::max(0, range.begin - 8 * byte));
    const unsigned x = static_cast<const std::uint8_t*>(a)[byte] & mask;
    const unsigned y = static_cast<const std::uint8_t*>(b)[byte] & mask;
    if (x != y) return x < y;
  }
  return false;
}

}  // namespace coset::test
