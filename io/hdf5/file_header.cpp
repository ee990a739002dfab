#include <coset/io/hdf5/file_header.hpp>

#include <coset/core/wording.hpp>
#include <coset/version.hpp>

namespace coset::detail::hdf5 {

void write_header(const Group& root, const std::string& content, std::int64_t version) {
  root.write_string("format", "coset");
  root.write_number("format_version", version);
  root.write_string("content", content);
  root.write_string("written_by", "coset " COSET_VERSION);
}

void check_header(const Group& root, const std::string& content) {
  if (!root.has_attribute("format") || root.read_string("format") != "coset") {
    throw Error("is an HDF5 file, but not one of Coset's");
  }
  const std::int64_t newest = content == "checkpoint" ? 2 : 1;
  if (const auto version = root.read_number<std::int64_t>("format_version"); version < 1 || version > newest) {
    throw Error("has format version " + std::to_string(version) + ", but coset " COSET_VERSION " reads only up to " +
                std::to_string(newest));
  }
  if (const std::string found = root.read_string("content"); found != content) {
    throw Error("holds a " + in_quotes(found) + ", not a " + in_quotes(content));
  }
}

void check_holds_no_other(const std::filesystem::path& file, const std::string& content) {
  std::error_code is_absent;
  if (!std::filesystem::is_regular_file(file, is_absent) || std::filesystem::is_empty(file, is_absent)) return;
  const LibraryUse library;
  try {
    check_header(Group::open_file(file), content);
  } catch (const Error&) {
    throw Error("it is there already, and is not a " + content + " file that Coset can read, so it is left alone; " +
                "choose another path, or delete it first");
  }
}

}  // namespace coset::detail::hdf5
