#include <coset/algorithms/project.hpp>

#include <coset/algorithms/tables/storage.hpp>
#include <coset/core/launch.hpp>
#include <coset/core/spaces.hpp>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

namespace coset {
namespace detail::tables {
namespace {

/// A projection whose arguments have been checked.
struct Projection {
  std::vector<std::size_t> indices;
  Schema schema;
};

Projection check_projection(const Schema& source, const std::vector<ColumnRef>& columns,
                            const std::optional<Schema>& schema) {
  if (schema && schema->size() != columns.size()) {
    throw std::invalid_argument("coset::project: the schema has length " + std::to_string(schema->size()) +
                                ", but the list of columns has length " + std::to_string(columns.size()));
  }
  std::vector<std::size_t> indices;
  std::vector<Field> fields;
  for (const ColumnRef& column : columns) {
    const std::size_t place = indices.size();
    const std::string context = "coset::project: entry " + std::to_string(place);
    const Field& field = source[indices.emplace_back(source.index_of(column, context))];
    fields.push_back(schema ? (*schema)[place] : field);
    if (fields.back().type != field.type) {
      throw std::invalid_argument(context + ": column '" + field.name + "' holds " + to_string(field.type) +
                                  ", but the schema says " + to_string(fields.back().type));
    }
  }
  return {std::move(indices), Schema(std::move(fields))};
}

/// On the host each thread takes one large piece, which memcpy can write past the cache.
template <class Space>
void copy_bytes(const Space& space, char* from, char* to, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (is_host_space<Space>) {
    const std::size_t pieces = std::clamp<std::size_t>(bytes >> 20, 1, space.concurrency());
    run_host_tasks(space, "coset::project", static_cast<int>(pieces), [=](int piece) {
      const std::size_t begin = bytes * piece / pieces;
      std::memcpy(to + begin, from + begin, (bytes * (piece + 1) / pieces) - begin);
    });
  } else {
    using Bytes = Kokkos::View<char*, typename Space::memory_space>;
    Kokkos::deep_copy(space, Bytes(to, bytes), Bytes(from, bytes));
  }
}

/// Allocates each missing column while the one before it is being copied.
template <class Space>
Table<Space> fill(const Space& space, const Table<Space>& source, const std::vector<std::size_t>& indices,
                  typename Storage<Space>::Pointer result) {
  const auto& input = Storage<Space>::of(source);
  result->read_from(input);
  result->capacity = input->capacity;
  const std::size_t rows = source.known_rows().value_or(input->capacity);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (i == result->columns.size()) result->add_column();
    copy_bytes(space, static_cast<char*>(input->columns[indices[i]].data), static_cast<char*>(result->columns[i].data),
               rows * item_bytes(result->schema[i].type));
  }
  result->copy_rows(*input);
  return Storage<Space>::publish(std::move(result));
}

bool have_same_types(const Schema& a, const Schema& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const Field& x, const Field& y) { return x.type == y.type; });
}

}  // namespace
}  // namespace detail::tables

template <class Space>
Table<Space> project(const Space& space, const Table<Space>& source, const std::vector<ColumnRef>& columns,
                     const std::optional<Schema>& schema) {
  using namespace detail::tables;  // NOLINT(google-build-using-namespace)
  const Projection projection = check_projection(source.schema(), columns, schema);
  return fill(space, source, projection.indices, std::make_shared<Storage<Space>>(space, projection.schema));
}

template <class Space>
void project_into(const Space& space, const Table<Space>& source, const std::vector<ColumnRef>& columns,
                  Table<Space>& result, const std::optional<Schema>& schema) {
  using namespace detail::tables;  // NOLINT(google-build-using-namespace)
  Projection projection = check_projection(source.schema(), columns, schema);
  const auto& old = Storage<Space>::of(result);
  if (&source != &result && old.use_count() == 1 && old->capacity == source.capacity() &&
      have_same_types(old->schema, projection.schema) && old->owns_memory_alone()) {
    old->move_to(space);
    old->schema = std::move(projection.schema);
    fill(space, source, projection.indices, old);
  } else {
    result = project(space, source, columns, schema);
  }
}

template <class Space>
Table<Space> swap_columns(const Space& space, const Table<Space>& source) {
  if (source.schema().size() != 2) {
    throw std::invalid_argument("coset::swap_columns: the table must have 2 columns, but has " +
                                std::to_string(source.schema().size()));
  }
  return project(space, source, {1, 0});
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define COSET_INSTANTIATE_PROJECT(Space)                                                                      \
  template Table<Space> project(const Space&, const Table<Space>&, const std::vector<ColumnRef>&,             \
                                const std::optional<Schema>&);                                                \
  template void project_into(const Space&, const Table<Space>&, const std::vector<ColumnRef>&, Table<Space>&, \
                             const std::optional<Schema>&);                                                   \
  template Table<Space> swap_columns(const Space&, const Table<Space>&);
// NOLINTEND(bugprone-macro-parentheses)
COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE_PROJECT)

}  // namespace coset
