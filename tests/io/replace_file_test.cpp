#include <coset/io/hdf5/shared_file.hpp>

#include <doctest/doctest.h>
#include <sys/stat.h>

#include <fstream>
#include <stdexcept>
#include <string>

#include "error_of.hpp"
#include "scratch_folder.hpp"

namespace coset::test {
namespace {

namespace fs = std::filesystem;

void write_new(const fs::path& draft) { std::ofstream(draft) << "new"; }

TEST_CASE("the old file stays until the new one is whole, and passes on its permissions") {
  const ScratchFolder folder;
  folder.write("file", "old");
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(folder / "file", permissions);
  detail::replace_file(folder / "file", [&](const fs::path& draft) {
    write_new(draft);
    CHECK(folder.read("file") == "old");
  });
  CHECK(folder.read("file") == "new");
  CHECK(fs::status(folder / "file").permissions() == permissions);
  CHECK(folder.entries() == 1);
}

TEST_CASE("a failed write leaves the old file and nothing else") {
  const ScratchFolder folder;
  folder.write("file", "old");
  const auto fail_midway = [](const fs::path& draft) {
    write_new(draft);
    throw std::runtime_error("the disk is full");
  };
  CHECK(error_of<std::runtime_error>([&] { detail::replace_file(folder / "file", fail_midway); }) ==
        (folder / "file").string() + ": cannot be written: the disk is full");
  CHECK(folder.read("file") == "old");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a lock removes the drafts of its file, and not those of another") {
  const ScratchFolder folder;
  for (const char* name : {"file", "other"}) {
    fs::path left;
    detail::replace_file(folder / name, [&](const fs::path& draft) { left = draft; });
    write_new(left);
  }
  static_cast<void>(detail::FileLock(folder / "file"));
  CHECK(folder.entries() == 3);
  static_cast<void>(detail::FileLock(folder / "other"));
  CHECK(folder.entries() == 2);
}

TEST_CASE("a link keeps pointing to the file") {
  const ScratchFolder folder;
  fs::create_symlink("file", folder / "link");
  detail::replace_file(folder / "link", write_new);
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(folder.read("file") == "new");
}

TEST_CASE("a target that cannot be replaced is found without writing it") {
  const ScratchFolder folder;
  const auto error = [&](const std::string& name) {
    return error_of<std::runtime_error>([&] { detail::check_replaceable(folder / name); });
  };
  detail::check_replaceable(folder / "file");
  CHECK(folder.entries() == 0);

  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  fs::create_symlink("loop", folder / "loop");
  CHECK(error("absent/file").ends_with("there is no folder '" + (folder / "absent").string() + "'"));
  CHECK(error(".").ends_with("it is a folder"));
  CHECK(error("pipe").ends_with("it is not a regular file"));
  CHECK(error("loop").ends_with("symbolic links"));
  CHECK(error(std::string(300, 'n')).ends_with("File name too long"));
}

}  // namespace
}  // namespace coset::test
