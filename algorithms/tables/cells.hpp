// How kernels read and write a column whose type is known at run time. Needs no Kokkos.
//
// An item travels in 64 bits, in one of two forms. Its *word* is the same number as a std::uint64_t, a std::int64_t or
// a double, whichever is of its kind. Its *code* is an unsigned integer that is ordered as keys are.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/schema.hpp>
#include <coset/core/bits.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail::tables {

using Word = std::uint64_t;

inline constexpr Word top_bit = Word{1} << 63;
inline constexpr Word infinity_word = Word{0x7ff} << 52;
inline constexpr Word nan_word = Word{0xfff} << 51;

/// Calls `visit(T())`, where `T` is the item type.
COSET_DETAIL_CALLS_EITHER_SIDE
template <class Visit>
COSET_INLINE auto with_item_type(ColumnType type, const Visit& visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the types differ.
  if (type == ColumnType::float64) return visit(double());
  if (type == ColumnType::int64) return visit(std::int64_t());
  if (type == ColumnType::int32) return visit(std::int32_t());
  if (type == ColumnType::uint64) return visit(std::uint64_t());
  if (type == ColumnType::uint32) return visit(std::uint32_t());
  if (type == ColumnType::float32) return visit(float());
  return visit(bool());
  // NOLINTEND(bugprone-branch-clone)
}

COSET_INLINE int item_bytes(ColumnType type) {
  return with_item_type(type, [](auto item) { return static_cast<int>(sizeof item); });
}

/// The type whose items are the words of `type`.
COSET_INLINE ColumnType widened(ColumnType type) {
  if (type == ColumnType::float32 || type == ColumnType::float64) return ColumnType::float64;
  return type == ColumnType::int32 || type == ColumnType::int64 ? ColumnType::int64 : ColumnType::uint64;
}

template <class T>
COSET_INLINE Word word_of(T item) {
  if constexpr (std::is_floating_point_v<T>) {
    return bit_cast<Word>(static_cast<double>(item));
  } else {
    return static_cast<Word>(item);
  }
}

template <class T>
COSET_INLINE T item_of_word(Word word) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(bit_cast<double>(word));
  } else {
    return static_cast<T>(word);
  }
}

/// Both zeros have one code, and all NaNs have the one after that of infinity.
template <class T>
COSET_INLINE Word code_of(T item) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(item)) return KeyTraits<T>().word(item_of_word<T>(infinity_word), 0) + 1;
  }
  return KeyTraits<T>().word(item, 0);
}

template <class T>
COSET_INLINE T item_of_code(Word code) {
  constexpr Word sign = Word{1} << (8 * sizeof(T) - 1);
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T item = bit_cast<T>(static_cast<Bits>((code & sign) != 0 ? code ^ sign : ~code));
    return std::isnan(item) ? item_of_word<T>(nan_word) : item;
  } else {
    return static_cast<T>(std::is_signed_v<T> ? code ^ sign : code);
  }
}

/// The hash of a key is that of its codes, taken in turn from 0. A table uses the top bits.
COSET_INLINE Word add_to_hash(Word hash, Word code) {
  hash ^= code;
  return (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
}

template <class Visit>
struct VisitItems {
  void* data;
  const Visit& visit;

  COSET_DETAIL_CALLS_EITHER_SIDE
  template <class T>
  COSET_INLINE auto operator()(T /*item*/) const {
    return visit(static_cast<T*>(data));
  }
};

/// The items of a column.
struct Cells {
  void* data = nullptr;
  ColumnType type = ColumnType::uint64;

  /// Calls `visit(items)` with a typed pointer.
  COSET_DETAIL_CALLS_EITHER_SIDE
  template <class Visit>
  COSET_INLINE auto with_items(const Visit& visit) const {
    return with_item_type(type, VisitItems<Visit>{data, visit});
  }

  [[nodiscard]] COSET_INLINE Word word(std::size_t row) const {
    return with_items([row](const auto* items) { return word_of(items[row]); });
  }

  [[nodiscard]] COSET_INLINE Word code(std::size_t row) const {
    return with_items([row](const auto* items) { return code_of(items[row]); });
  }

  COSET_INLINE void set_word(std::size_t row, Word word) const {
    with_items([row, word](auto* items) { items[row] = item_of_word<std::remove_pointer_t<decltype(items)>>(word); });
  }

  COSET_INLINE void set_code(std::size_t row, Word code) const {
    with_items([row, code](auto* items) { items[row] = item_of_code<std::remove_pointer_t<decltype(items)>>(code); });
  }
};

}  // namespace coset::detail::tables
