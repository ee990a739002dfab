#include <coset/io/hdf5/group.hpp>

#include <algorithm>
#include <cstddef>

namespace coset::detail::hdf5 {
namespace {

/// A file is written under a private name and never changed, so it needs no lock, which cluster file systems often
/// refuse.
Handle file_access(const std::string& failure) {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), failure);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  check(H5Pset_file_locking(access.id(), false, true), failure);
#endif
  return access;
}

}  // namespace

Group Group::create_file(const std::filesystem::path& file) {
  const std::string failure = "cannot start the file";
  const Handle access = file_access(failure);
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V110, H5F_LIBVER_V110), failure);
  return {Handle(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()), failure), "/"};
}

Group Group::open_file(const std::filesystem::path& file) {
  const std::string failure = "cannot be opened as an HDF5 file";
  return {Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, file_access(failure).id()), failure), "/"};
}

Group Group::reopen_file(const std::filesystem::path& file) {
  const std::string failure = "cannot go on with the file";
  const Handle access = file_access(failure);
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V110, H5F_LIBVER_V110), failure);
  return {Handle(H5Fopen(file.c_str(), H5F_ACC_RDWR, access.id()), failure), "/"};
}

Group Group::create_group(const std::string& name) const {
  return {Handle(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "cannot add " + path_of(name)),
          path_of(name) + '/'};
}

Group Group::open_group(const std::string& name) const {
  require(name);
  return {Handle(H5Gopen2(id(), name.c_str(), H5P_DEFAULT), path_of(name) + " is damaged"), path_of(name) + '/'};
}

void Group::require(const std::string& name) const {
  if (!has_member(name)) throw Error(path_of(name) + " is missing");
}

bool Group::has_member(const std::string& name) const {
  return check(H5Lexists(id(), name.c_str(), H5P_DEFAULT), path_ + " is damaged") > 0;
}

bool Group::has_attribute(const std::string& name) const {
  return check(H5Aexists(id(), name.c_str()), path_ + " is damaged") > 0;
}

std::string Group::describe_attribute(const std::string& name) const { return "attribute '" + name + "' of " + path_; }

Handle Group::open_attribute(const std::string& name) const {
  const std::string object = describe_attribute(name);
  if (!has_attribute(name)) throw Error(object + " is missing");
  Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT), object + " is damaged");
  const Handle space(H5Aget_space(attribute.id()), object + " is damaged");
  if (H5Sget_simple_extent_npoints(space.id()) != 1) throw Error(object + " is not a single value");
  return attribute;
}

void Group::write_attribute(const std::string& name, NumberType type, const void* value) const {
  const std::string failure = "cannot add " + describe_attribute(name);
  const Handle space(H5Screate(H5S_SCALAR), failure);
  const Handle attribute(H5Acreate2(id(), name.c_str(), type.file, space.id(), H5P_DEFAULT, H5P_DEFAULT), failure);
  check(H5Awrite(attribute.id(), type.memory, value), failure);
}

void Group::read_attribute(const std::string& name, NumberType type, void* value) const {
  const std::string object = describe_attribute(name);
  const Handle attribute = open_attribute(name);
  check_type(Handle(H5Aget_type(attribute.id()), object + " is damaged"), type, object);
  check(H5Aread(attribute.id(), type.memory, value), object + " is damaged");
}

std::uint64_t Group::read_count(const std::string& name) const {
  const auto count = read_number<std::int64_t>(name);
  if (count < 0) throw Error(describe_attribute(name) + " is negative");
  return static_cast<std::uint64_t>(count);
}

void Group::write_string(const std::string& name, std::string_view value) const {
  const std::string failure = "cannot add " + describe_attribute(name);
  const Handle type(H5Tcopy(H5T_C_S1), failure);
  check(H5Tset_size(type.id(), std::max<std::size_t>(value.size(), 1)), failure);
  check(H5Tset_strpad(type.id(), H5T_STR_NULLPAD), failure);
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8), failure);
  write_attribute(name, {type.id(), type.id()}, std::string(value).c_str());
}

std::string Group::read_string(const std::string& name) const {
  const std::string object = describe_attribute(name);
  const Handle attribute = open_attribute(name);
  const Handle type(H5Aget_type(attribute.id()), object + " is damaged");
  if (H5Tget_class(type.id()) != H5T_STRING || H5Tis_variable_str(type.id()) != 0) {
    throw Error(object + " is not a string of fixed length");
  }
  std::string value(H5Tget_size(type.id()), '\0');
  check(H5Aread(attribute.id(), type.id(), value.data()), object + " is damaged");
  value.resize(std::min(value.find('\0'), value.size()));
  return value;
}

}  // namespace coset::detail::hdf5
