// The attributes by which every HDF5 file of Coset says what it is.
#pragma once

#include <coset/io/hdf5/group.hpp>

#include <cstdint>
#include <string>

namespace coset::detail::hdf5 {

/// A file has the oldest `version` whose readers would not misread it. Readers ignore names that they do not know.
void write_header(const Group& root, const std::string& content, std::int64_t version = 1);

/// Throws Error unless this is a file of Coset, of a known version, that holds `content`.
void check_header(const Group& root, const std::string& content);

/// Throws Error if writing `content` to `file` would destroy anything else. An empty file holds nothing, and a folder
/// or a device is left for `replace_file` to refuse.
void check_holds_no_other(const std::filesystem::path& file, const std::string& content);

}  // namespace coset::detail::hdf5
