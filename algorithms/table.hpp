// Typed, named columns in the memory of an execution space. docs/tables.md is the manual. Link Coset::tables.
#pragma once

#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/schema.hpp>
#include <coset/core/kokkos_compat.hpp>

#include <any>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace coset {
namespace detail::tables {

template <class Space>
class Storage;

/// A Kokkos view whose item type is known at run time.
struct AnyView {
  std::any view;
  void* data = nullptr;
  std::size_t size = 0;
};

}  // namespace detail::tables

/// Columns of one capacity, of which the first `rows()` items count. Copies of a table share its memory, as views do.
///
/// A table belongs to the execution space instance that it was made on, whose stream must outlive it. An operation on
/// another instance runs after all that is then queued on the table's. To free its memory a table waits for its
/// instance, so it must be destroyed before Kokkos is finalized.
template <class Space>
class Table {
 public:
  using memory_space = typename Space::memory_space;

  template <class T>
  using View = Kokkos::View<T*, memory_space>;
  using CountView = Kokkos::View<const std::uint64_t, memory_space>;

  /// A caller's view, with a name. It has rank 1 and no gaps.
  class Column {
   public:
    template <detail::OutputArray<Space> Items>
    Column(std::string name, const Items& items, std::string sort_label = {})
        : field_{std::move(name), detail::column_type_of<detail::ItemOf<Items>>(), std::move(sort_label)},
          items_{View<detail::ItemOf<Items>>(items), items.data(), items.size()} {}

   private:
    friend class Table;
    Field field_;
    detail::tables::AnyView items_;
  };

  /// Allocates `rows` rows, uninitialized.
  Table(const Space& space, const Schema& schema, std::size_t rows);

  /// Shares the views, and copies nothing. Throws std::invalid_argument if their lengths differ.
  Table(const Space& space, const std::vector<Column>& columns);

  // There are no moves, so that no table is ever without columns to show.
  Table(const Table&) = default;
  Table& operator=(const Table&) = default;
  ~Table() = default;

  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] std::size_t capacity() const;

  /// A view of `capacity()` items. Throws std::invalid_argument if there is no such column, or it does not hold `T`.
  template <class T>
  [[nodiscard]] View<T> column(const ColumnRef& which) const {
    return std::any_cast<View<T>>(view_of(which, detail::column_type_of<T>()));
  }

  /// The row count. If the host does not know it yet, this calls `wait()`, reads it back and remembers it.
  [[nodiscard]] std::uint64_t rows() const;

  /// The row count if the host knows it. Never waits.
  [[nodiscard]] std::optional<std::uint64_t> known_rows() const;

  /// The row count for kernels.
  [[nodiscard]] CountView device_rows() const;

  /// A table with the same columns, shared, and at most `rows` rows. Does not wait.
  [[nodiscard]] Table head(const Space& space, std::uint64_t rows) const;

  /// The same for a count that work on `space` leaves on the device.
  [[nodiscard]] Table head(const Space& space, const CountView& rows) const;

  /// Waits for the table's instance, and lets go of the table that this one was computed from.
  void wait() const;

 private:
  using Storage = detail::tables::Storage<Space>;
  friend Storage;

  explicit Table(std::shared_ptr<Storage> storage) : storage_(std::move(storage)) {}
  [[nodiscard]] const std::any& view_of(const ColumnRef& which, ColumnType type) const;

  std::shared_ptr<Storage> storage_;
};

}  // namespace coset
