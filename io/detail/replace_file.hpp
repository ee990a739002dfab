// Writing a file so that its path holds the whole old content or the whole new one, whatever happens.
#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>

namespace coset::detail {

/// Calls `write` with the path of an empty file beside `target`, then syncs that file and renames it to `target`.
/// A symbolic link is followed, and the permissions of an old file are kept.
///
/// Throws std::runtime_error, naming `target`, if that or `write` fails. The old file is then as it was.
void replace_file(const std::filesystem::path& target, const std::function<void(const std::filesystem::path&)>& write);

/// Throws as `replace_file` would if it could not even start, or if `look` throws. Leaves nothing behind.
void check_replaceable(const std::filesystem::path& target,
                       const std::function<void(const std::filesystem::path& draft)>& look = {});

/// What the functions here throw.
std::runtime_error unwritable(const std::filesystem::path& target, const std::runtime_error& cause);

/// Keeps other runs, in this process or any other, from taking the same target for as long as it lives.
///
/// It is the system's lock on a file beside the target, so it ends with its process, however that ends. The next owner
/// deletes what a killed one left: that file, and any drafts. On a file system with no locks, no run is kept out.
class FileLock {
 public:
  /// Throws as `replace_file` does, also if another run has the lock.
  explicit FileLock(const std::filesystem::path& target);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace coset::detail
