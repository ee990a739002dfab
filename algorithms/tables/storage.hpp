#pragma once

#include <coset/algorithms/table.hpp>
#include <coset/algorithms/tables/cells.hpp>
#include <coset/algorithms/tables/marker.hpp>

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace coset::detail::tables {

/// What the copies of a table share, and the rules of its lifetime.
///
/// An operation makes one, calls `read_from` before it queues any work, fills it, and calls `publish`. The destructor
/// waits for the instance before it frees anything, also when the operation throws half way.
template <class Space>
class Storage {
 public:
  using Pointer = std::shared_ptr<Storage>;
  using Count = Kokkos::View<std::uint64_t, typename Space::memory_space>;

  /// With a row count that is not set, and no columns yet.
  Storage(const Space& space, Schema table_schema);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  static const Pointer& of(const Table<Space>& table) { return table.storage_; }

  /// Puts the work to come after that of `source`, and keeps `source` alive for it.
  void read_from(const Pointer& source);

  /// Makes `space` the table's instance, after the work on the one before.
  void move_to(const Space& space);

  /// Ends the operation that filled `storage`.
  static Table<Space> publish(Pointer storage);

  /// Allocates the next column of the schema, with `capacity` items.
  Cells add_column();

  [[nodiscard]] std::vector<Cells> cells() const;

  /// Whether no view outside refers to the table's memory.
  [[nodiscard]] bool owns_memory_alone() const;

  void set_rows(std::uint64_t rows);

  /// Takes the least of the counts of `source`, `most`, and what `limit` points to on the device, if anything.
  void copy_rows(const Storage& source, std::uint64_t most = ~std::uint64_t{0}, const std::uint64_t* limit = nullptr);

  [[nodiscard]] std::optional<std::uint64_t> known_rows() const;
  void remember_rows(std::optional<std::uint64_t> rows);
  std::uint64_t rows();
  void wait();

  Schema schema;
  std::size_t capacity = 0;
  std::vector<AnyView> columns;
  Count count;
  typename Table<Space>::CountView count_source;  ///< a caller's count that queued work reads

 private:
  struct Reading {
    Pointer source;
    std::optional<Marker<Space>> done;
  };

  /// Lets go of the sources that have been read, however far back in a chain.
  void release_finished();

  Space space_;
  mutable std::mutex mutex_;  ///< for what follows, which even a const table changes
  std::optional<std::uint64_t> known_rows_;
  std::list<Reading> readings_;  ///< more than one only in a table that is filled again and again
};

}  // namespace coset::detail::tables
