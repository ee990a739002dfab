#include <coset/algorithms/table.hpp>

#include <coset/algorithms/tables/storage.hpp>
#include <coset/core/launch.hpp>
#include <coset/core/spaces.hpp>

#include <sys/mman.h>

#include <limits>
#include <memory>
#include <stdexcept>

namespace coset {
namespace detail::tables {
namespace {

struct CopyCount {
  const std::uint64_t* source;
  std::uint64_t most;
  const std::uint64_t* limit;
  std::uint64_t* target;

  COSET_INLINE void operator()(std::size_t /*index*/) const {
    *target = lesser(lesser(*source, most), limit != nullptr ? *limit : most);
  }
};

template <class Space>
auto uninitialized(const Space& space, const std::string& label) {
  return Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label);
}

template <class Space>
struct AllocateColumn {
  const Space& space;
  const Field& field;
  std::size_t capacity;

  template <class T>
  AnyView operator()(T /*item*/) const {
    using View = typename Table<Space>::template View<T>;
    if (capacity == 0) return {View()};
    if (capacity > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T)) {
      throw std::length_error("coset::Table: no memory holds " + std::to_string(capacity) + " rows");
    }
    const View view(uninitialized(space, "coset::Table::" + field.name), capacity);
    if constexpr (is_host_space<Space>) prefer_huge_pages(view.data(), capacity * sizeof(T));
    return {view, view.data(), capacity};
  }
};

template <class Space>
struct HasOneOwner {
  const AnyView& column;

  template <class T>
  bool operator()(T /*item*/) const {
    return std::any_cast<typename Table<Space>::template View<T>>(&column.view)->use_count() == 1;
  }
};

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes < 4 * huge_page || std::align(huge_page, huge_page, block, bytes) == nullptr) return;
  madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

template <class Space>
Storage<Space>::Storage(const Space& space, Schema table_schema)
    : schema(std::move(table_schema)), count(uninitialized(space, "coset::Table::rows")), space_(space) {
  columns.reserve(schema.size());
}

template <class Space>
Storage<Space>::~Storage() {
  fence(space_, "coset::Table::free");
}

template <class Space>
void Storage<Space>::read_from(const Pointer& source) {
  source->release_finished();
  Marker<Space>(source->space_).hold_back(space_);
  readings_.emplace_back().source = source;
}

template <class Space>
void Storage<Space>::move_to(const Space& space) {
  release_finished();
  Marker<Space>(space_).hold_back(space);
  space_ = space;
}

template <class Space>
Table<Space> Storage<Space>::publish(Pointer storage) {
  if (storage->readings_.back().done.emplace(storage->space_).reached()) storage->readings_.clear();
  return Table<Space>(std::move(storage));
}

template <class Space>
void Storage<Space>::release_finished() {
  const std::scoped_lock lock(mutex_);
  readings_.remove_if([](const Reading& reading) { return reading.done && reading.done->reached(); });
  if (!readings_.empty()) readings_.front().source->release_finished();
}

template <class Space>
Cells Storage<Space>::add_column() {
  const Field& field = schema[columns.size()];
  columns.push_back(with_item_type(field.type, AllocateColumn<Space>{space_, field, capacity}));
  return {columns.back().data, field.type};
}

template <class Space>
std::vector<Cells> Storage<Space>::cells() const {
  std::vector<Cells> all;
  all.reserve(columns.size());
  for (const AnyView& column : columns) all.push_back({column.data, schema[all.size()].type});
  return all;
}

template <class Space>
bool Storage<Space>::owns_memory_alone() const {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!with_item_type(schema[i].type, HasOneOwner<Space>{columns[i]})) return false;
  }
  return count.use_count() == 1;
}

template <class Space>
void Storage<Space>::set_rows(std::uint64_t rows) {
  for_each_index(space_, "coset::Table::set_rows", 1, Fill<std::uint64_t>{count.data(), rows});
  remember_rows(rows);
}

template <class Space>
void Storage<Space>::copy_rows(const Storage& source, std::uint64_t most, const std::uint64_t* limit) {
  for_each_index(space_, "coset::Table::copy_rows", 1, CopyCount{source.count.data(), most, limit, count.data()});
  const std::optional<std::uint64_t> known = source.known_rows();
  remember_rows(known && limit == nullptr ? std::optional(lesser(*known, most)) : std::nullopt);
}

template <class Space>
std::optional<std::uint64_t> Storage<Space>::known_rows() const {
  const std::scoped_lock lock(mutex_);
  return known_rows_;
}

template <class Space>
void Storage<Space>::remember_rows(std::optional<std::uint64_t> rows) {
  const std::scoped_lock lock(mutex_);
  known_rows_ = rows;
}

template <class Space>
std::uint64_t Storage<Space>::rows() {
  if (!known_rows()) {
    remember_rows(read_back(space_, "coset::Table::rows", count.data()));
    release_finished();
  }
  return *known_rows();
}

template <class Space>
void Storage<Space>::wait() {
  fence(space_, "coset::Table::wait");
  release_finished();
}

/// A table with the columns of `source`, whose row count is still to be set.
template <class Space>
typename Storage<Space>::Pointer share_columns(const Space& space, const typename Storage<Space>::Pointer& source) {
  auto storage = std::make_shared<Storage<Space>>(space, source->schema);
  storage->capacity = source->capacity;
  storage->columns = source->columns;
  storage->read_from(source);
  return storage;
}

}  // namespace detail::tables

template <class Space>
Table<Space>::Table(const Space& space, const Schema& schema, std::size_t rows)
    : storage_(std::make_shared<Storage>(space, schema)) {
  storage_->capacity = rows;
  while (storage_->columns.size() < schema.size()) storage_->add_column();
  storage_->set_rows(rows);
}

template <class Space>
Table<Space>::Table(const Space& space, const std::vector<Column>& columns) {
  const std::size_t rows = columns.empty() ? 0 : columns.front().items_.size;
  std::vector<Field> fields;
  for (const Column& column : columns) {
    if (column.items_.size != rows) {
      throw std::invalid_argument("coset::Table: column '" + column.field_.name + "' has length " +
                                  std::to_string(column.items_.size) + ", but column '" + fields.front().name +
                                  "' has length " + std::to_string(rows));
    }
    fields.push_back(column.field_);
  }
  storage_ = std::make_shared<Storage>(space, Schema(std::move(fields)));
  storage_->capacity = rows;
  for (const Column& column : columns) storage_->columns.push_back(column.items_);
  storage_->set_rows(rows);
}

template <class Space>
const Schema& Table<Space>::schema() const {
  return storage_->schema;
}

template <class Space>
std::size_t Table<Space>::capacity() const {
  return storage_->capacity;
}

template <class Space>
const std::any& Table<Space>::view_of(const ColumnRef& which, ColumnType type) const {
  const std::size_t index = schema().index_of(which, "coset::Table::column");
  if (const Field& field = schema()[index]; field.type != type) {
    throw std::invalid_argument("coset::Table::column: column '" + field.name + "' holds " + to_string(field.type) +
                                ", not " + to_string(type));
  }
  return storage_->columns[index].view;
}

template <class Space>
std::uint64_t Table<Space>::rows() const {
  return storage_->rows();
}

template <class Space>
std::optional<std::uint64_t> Table<Space>::known_rows() const {
  return storage_->known_rows();
}

template <class Space>
typename Table<Space>::CountView Table<Space>::device_rows() const {
  return storage_->count;
}

template <class Space>
Table<Space> Table<Space>::head(const Space& space, std::uint64_t rows) const {
  auto storage = detail::tables::share_columns(space, storage_);
  storage->copy_rows(*storage_, rows);
  return Storage::publish(std::move(storage));
}

template <class Space>
Table<Space> Table<Space>::head(const Space& space, const CountView& rows) const {
  detail::require_allocated("coset::Table::head", "rows", rows.data());
  auto storage = detail::tables::share_columns(space, storage_);
  storage->count_source = rows;
  storage->copy_rows(*storage_, capacity(), rows.data());
  return Storage::publish(std::move(storage));
}

template <class Space>
void Table<Space>::wait() const {
  storage_->wait();
}

#define COSET_INSTANTIATE_TABLE(Space)           \
  template class detail::tables::Storage<Space>; \
  template class Table<Space>;
COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE_TABLE)

}  // namespace coset
