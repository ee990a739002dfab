#include <coset/io/hdf5/dataset.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace coset::detail::hdf5 {
namespace {

/// A few chunks fit the library's default cache, so one that is written in pieces goes to the disk once.
constexpr std::uint64_t chunk_bytes = std::uint64_t{1} << 18U;

/// Rows and columns. A list has one column.
using Extent = std::array<hsize_t, 2>;

int priority_of(const Shape& shape) { return shape.columns ? 2 : 1; }
Extent extent_of(const Shape& shape) { return {shape.rows, shape.columns.value_or(1)}; }
bool is_empty(const Extent& extent) { return extent[0] == 0 || extent[1] == 0; }

std::string to_string(const Shape& shape) {
  return '(' + std::to_string(shape.rows) + (shape.columns ? ", " + std::to_string(*shape.columns) : "") + ')';
}

}  // namespace

Dataset::Dataset(Handle handle, std::string path, NumberType type, Shape shape)
    : handle_(std::move(handle)), path_(std::move(path)), type_(type), shape_(shape) {}

Dataset Dataset::create(const Group& group, const std::string& name, NumberType type, Shape shape, bool compress) {
  const std::string failure = "cannot add " + group.path_of(name);
  const Extent extent = extent_of(shape);
  const Handle layout(H5Pcreate(H5P_DATASET_CREATE), failure);
  if (!is_empty(extent)) {
    const hsize_t row_bytes = extent[1] * H5Tget_size(type.file);
    const Extent chunk = {std::clamp<hsize_t>(chunk_bytes / row_bytes, 1, extent[0]), extent[1]};
    check(H5Pset_chunk(layout.id(), priority_of(shape), chunk.data()), failure);
    if (compress && H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0) check(H5Pset_deflate(layout.id(), 1), failure);
    check(H5Pset_fletcher32(layout.id()), failure);
  }
  return create_with(layout, group, name, type, shape);
}

std::uint64_t Dataset::lay_out(const Group& group, const std::string& name, NumberType type, Shape shape) {
  const std::string failure = "cannot add " + group.path_of(name);
  const Handle layout(H5Pcreate(H5P_DATASET_CREATE), failure);
  check(H5Pset_alloc_time(layout.id(), H5D_ALLOC_TIME_EARLY), failure);
  check(H5Pset_fill_time(layout.id(), H5D_FILL_TIME_NEVER), failure);
  Dataset dataset = create_with(layout, group, name, type, shape);
  const haddr_t first_byte = is_empty(extent_of(shape)) ? 0 : H5Dget_offset(dataset.handle_.id());
  if (first_byte == HADDR_UNDEF) fail(failure);
  dataset.close();
  return first_byte;
}

Dataset Dataset::create_with(const Handle& layout, const Group& group, const std::string& name, NumberType type,
                             Shape shape) {
  const std::string failure = "cannot add " + group.path_of(name);
  const Handle space(H5Screate_simple(priority_of(shape), extent_of(shape).data(), nullptr), failure);
  const hid_t id = H5Dcreate2(group.id(), name.c_str(), type.file, space.id(), H5P_DEFAULT, layout.id(), H5P_DEFAULT);
  return {Handle(id, failure), group.path_of(name), type, shape};
}

Dataset Dataset::reopen(const Group& group, const std::string& name, NumberType type) {
  group.require(name);
  const std::string path = group.path_of(name);
  const std::string failure = path + " is damaged";
  Handle handle(H5Dopen2(group.id(), name.c_str(), H5P_DEFAULT), failure);
  check_type(Handle(H5Dget_type(handle.id()), failure), type, path);

  const Handle space(H5Dget_space(handle.id()), failure);
  const int rank = check(H5Sget_simple_extent_ndims(space.id()), failure);
  if (rank != 1 && rank != 2) throw Error(path + " is neither a list nor a matrix");
  Extent extent = {};
  check(H5Sget_simple_extent_dims(space.id(), extent.data(), nullptr), failure);

  return {std::move(handle), path, type, rank == 1 ? Shape{extent[0]} : Shape{extent[0], extent[1]}};
}

Dataset Dataset::open(const Group& group, const std::string& name, NumberType type) {
  Dataset dataset = reopen(group, name, type);
  dataset.check_stored();
  return dataset;
}

void Dataset::check_stored() const {
  const Extent extent = extent_of(shape_);
  if (is_empty(extent)) return;
  const std::string failure = path_ + " is damaged";
  const auto fail_at = [&](hsize_t row) { fail(failure + ": the file does not hold row " + std::to_string(row)); };

  const Handle layout(H5Dget_create_plist(handle_.id()), failure);
  if (H5Pget_layout(layout.id()) != H5D_CHUNKED) {
    const hsize_t stored_rows = H5Dget_storage_size(handle_.id()) / H5Tget_size(type_.file) / extent[1];
    if (stored_rows < extent[0]) fail_at(stored_rows);
    return;
  }
  Extent chunk = {1, 1};
  check(H5Pget_chunk(layout.id(), priority_of(shape_), chunk.data()), failure);
  for (Extent at = {}; at[0] < extent[0]; at[0] += chunk[0]) {
    for (at[1] = 0; at[1] < extent[1]; at[1] += chunk[1]) {
      hsize_t bytes = 0;
      if (H5Dget_chunk_storage_size(handle_.id(), at.data(), &bytes) < 0 || bytes == 0) fail_at(at[0]);
    }
  }
}

void Dataset::require(const Shape& shape) const {
  if (shape_ != shape) throw Error(path_ + " has shape " + to_string(shape_) + ", but should have " + to_string(shape));
}

Dataset::Selection Dataset::select(std::uint64_t first_row, std::uint64_t rows) const {
  const std::string failure = "cannot select rows of " + path_;
  const Extent start = {first_row, 0};
  const Extent count = extent_of({rows, shape_.columns});
  Selection selection{Handle(H5Screate_simple(priority_of(shape_), count.data(), nullptr), failure),
                      Handle(H5Dget_space(handle_.id()), failure)};
  check(H5Sselect_hyperslab(selection.file.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        failure);
  return selection;
}

void Dataset::write(std::uint64_t first_row, std::uint64_t rows, const void* values) const {
  if (is_empty(extent_of({rows, shape_.columns}))) return;
  const Selection selection = select(first_row, rows);
  check(H5Dwrite(handle_.id(), type_.memory, selection.memory.id(), selection.file.id(), H5P_DEFAULT, values),
        "cannot write " + path_);
}

void Dataset::read(std::uint64_t first_row, std::uint64_t rows, void* values) const {
  if (is_empty(extent_of({rows, shape_.columns}))) return;
  const Selection selection = select(first_row, rows);
  check(H5Dread(handle_.id(), type_.memory, selection.memory.id(), selection.file.id(), H5P_DEFAULT, values),
        path_ + " is damaged");
}

}  // namespace coset::detail::hdf5
