// What the columns of a table are called and hold. Needs no Kokkos.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace coset {

enum class ColumnType : std::uint8_t { boolean, int32, uint32, int64, uint64, float32, float64 };

/// "bool", "int32", "float64" and so on.
std::string to_string(ColumnType type);

namespace detail {

/// The type of a column whose items are `T`.
template <class T>
constexpr ColumnType column_type_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return ColumnType::boolean;
  } else if constexpr (std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::int64_t>) {
    return sizeof(T) == 4 ? ColumnType::int32 : ColumnType::int64;
  } else if constexpr (std::is_same_v<T, std::uint32_t> || std::is_same_v<T, std::uint64_t>) {
    return sizeof(T) == 4 ? ColumnType::uint32 : ColumnType::uint64;
  } else {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "a column holds bool, float, double, or std::int32_t, uint32_t, int64_t or uint64_t");
    return sizeof(T) == 4 ? ColumnType::float32 : ColumnType::float64;
  }
}

}  // namespace detail

/// One column of a schema.
struct Field {
  std::string name;
  ColumnType type = ColumnType::float64;

  /// The sort, or kind, of thing that the values stand for, such as "qubit". It travels with the column and changes no
  /// result. If it is empty, a schema uses the name.
  std::string sort_label = {};

  friend bool operator==(const Field&, const Field&) = default;
};

/// A column, by its index from 0 or by its name.
class ColumnRef {
 public:
  // NOLINTBEGIN(google-explicit-constructor): lists of columns are written {0, "price"}.
  template <std::integral Index>
  ColumnRef(Index index) : index_(static_cast<std::int64_t>(index)) {}
  ColumnRef(const char* name) : name_(name) {}
  ColumnRef(std::string name) : name_(std::move(name)) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Schema;
  std::optional<std::int64_t> index_;
  std::string name_;
};

/// The fields of a table, in order. Names may repeat, but a repeated name refers to no column.
class Schema {
 public:
  Schema() = default;

  /// Throws std::invalid_argument if a name is empty, or a name or a label has a null character.
  explicit Schema(std::vector<Field> fields);
  Schema(std::initializer_list<Field> fields) : Schema(std::vector<Field>(fields)) {}

  [[nodiscard]] std::size_t size() const { return fields_.size(); }
  [[nodiscard]] auto begin() const { return fields_.begin(); }
  [[nodiscard]] auto end() const { return fields_.end(); }

  /// Throws std::invalid_argument, with a message that starts with `context`, unless exactly one column is meant.
  [[nodiscard]] std::size_t index_of(const ColumnRef& column, const std::string& context = "coset::Schema") const;

  const Field& operator[](const ColumnRef& column) const { return fields_[index_of(column)]; }

  friend bool operator==(const Schema&, const Schema&) = default;

 private:
  std::vector<Field> fields_;
};

}  // namespace coset
