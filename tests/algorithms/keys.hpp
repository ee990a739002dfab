// Test keys, and the order that they must come out in, worked out without the code under test.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/sort_options.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace coset::test {

/// An element of the field of 2^64 - 2^32 + 1 elements, not necessarily reduced.
struct Goldilocks {
  std::uint64_t stored;
};

/// A little-endian integer, or a value, of any size.
template <class Limb, int Count>
struct Limbs {
  Limb limbs[Count];
};

template <int Count>
using Words = Limbs<std::uint64_t, Count>;

enum class Pattern {
  uniform,
  low_bits,    ///< only the low 24 bits vary
  outlier,     ///< the same, but for one key
  holes,       ///< constant bytes between varying ones
  sparse,      ///< one bit in eight is set
  few,         ///< 40 different keys
  duplicates,  ///< each key about four times
  clusters,    ///< uniform, but for runs of 127 to 600 keys that differ only in their low two bytes
  ascending,
  constant,
};

inline constexpr Pattern all_patterns[] = {
    Pattern::uniform, Pattern::low_bits,   Pattern::outlier,  Pattern::holes,     Pattern::sparse,
    Pattern::few,     Pattern::duplicates, Pattern::clusters, Pattern::ascending, Pattern::constant};

std::string describe(Pattern pattern, std::size_t count, const SortOptions& options);

/// Writes `count` keys of `key_bytes` each.
void fill_keys(void* keys, std::size_t count, std::size_t key_bytes, Pattern pattern, std::uint64_t seed);

/// A bit range within `key_bits`. Half of the time it is the whole key.
BitRange random_bits(int key_bits, std::uint64_t seed);

/// The numbers below `count` as std::stable_sort orders them.
std::vector<std::size_t> stable_order(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& less);

/// Compares the bits in `range` of two little-endian integers.
bool bytes_less(const void* a, const void* b, int key_bits, BitRange range);

template <class T>
std::vector<T> make_keys(std::size_t count, Pattern pattern, std::uint64_t seed) {
  std::vector<T> keys(count);
  fill_keys(keys.data(), count, sizeof(T), pattern, seed);
  return keys;
}

/// The documented order. Floating-point keys take no bit range here.
template <class Key>
bool reference_less(const Key& a, const Key& b, BitRange range) {
  constexpr int bits = 8 * sizeof(Key);
  if constexpr (std::is_floating_point_v<Key>) {
    const auto side = [](Key key) { return std::isnan(key) ? (std::signbit(key) ? -1 : 1) : 0; };
    if (side(a) != side(b)) return side(a) < side(b);
    if (side(a) == 0) return a < b;
    return side(a) > 0 ? bytes_less(&a, &b, bits, {}) : bytes_less(&b, &a, bits, {});
  } else if constexpr (std::is_signed_v<Key>) {
    const auto least = static_cast<std::uint64_t>(std::int64_t{std::numeric_limits<Key>::min()});
    const std::uint64_t above_least[] = {static_cast<std::uint64_t>(std::int64_t{a}) - least,
                                         static_cast<std::uint64_t>(std::int64_t{b}) - least};
    return bytes_less(&above_least[0], &above_least[1], bits, range);
  } else {
    return bytes_less(&a, &b, bits, range);
  }
}

template <class Key>
SortOptions random_options(std::uint64_t seed) {
  return {.descending = detail::mix_bits(seed) % 2 == 0,
          .bits = std::is_floating_point_v<Key> ? BitRange() : random_bits(8 * sizeof(Key), seed)};
}

/// The rows of the first `count` keys, in sorted order.
template <class Key>
std::vector<std::size_t> sorted_rows(const std::vector<Key>& keys, std::size_t count, const SortOptions& options) {
  return stable_order(count, [&](std::size_t a, std::size_t b) {
    return options.descending ? reference_less(keys[b], keys[a], options.bits)
                              : reference_less(keys[a], keys[b], options.bits);
  });
}

/// `items` with those at `rows` written over its start.
template <class T>
std::vector<T> gathered(const std::vector<T>& items, const std::vector<std::size_t>& rows) {
  std::vector<T> result = items;
  for (std::size_t i = 0; i < rows.size(); ++i) result[i] = items[rows[i]];
  return result;
}

}  // namespace coset::test

template <>
struct coset::KeyTraits<coset::test::Goldilocks> : coset::StoredBits<coset::test::Goldilocks> {};

template <class Limb, int Count>
struct coset::KeyTraits<coset::test::Limbs<Limb, Count>> : coset::StoredBits<coset::test::Limbs<Limb, Count>> {};
