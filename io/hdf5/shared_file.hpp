// Writing a file so that its path holds the whole old content or the whole new one, whatever happens. One process may
// write it, or all ranks of a run, which must then see the same file system.
#pragma once

#include <coset/simulation/comm/ranks.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace coset::detail {

/// Calls `write` with the path of an empty file beside `target`, then syncs that file and renames it to `target`.
/// A symbolic link is followed, and the permissions of an old file are kept.
///
/// Throws std::runtime_error, naming `target`, if that or `write` fails. The old file is then as it was.
void replace_file(const std::filesystem::path& target, const std::function<void(const std::filesystem::path&)>& write);

/// Throws as `replace_file` would if it could not even start, or if `look` throws. Leaves nothing behind.
void check_replaceable(const std::filesystem::path& target,
                       const std::function<void(const std::filesystem::path& draft)>& look = {});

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

/// Does what `replace_file` does, but calls `write` on every rank for the same draft. If it throws on one, this throws
/// on all.
void replace_shared_file(const Ranks& ranks, const std::filesystem::path& target,
                         const std::function<void(const std::filesystem::path&)>& write);

/// Throws as `check_replaceable` does, and also if some rank cannot reach what rank 0 makes.
void check_shared_file(const Ranks& ranks, const std::filesystem::path& target);

/// Takes `target` for the length of a run. Rank 0 gets the lock, and the others none. Throws as `check_shared_file`
/// does, and also if another run has taken the file, or if a `content` such as "result" is given and it holds something
/// else.
[[nodiscard]] std::unique_ptr<FileLock> take_shared_file(const Ranks& ranks, const std::filesystem::path& target,
                                                         const std::string& content);

/// Writes a range of a file from its start on, while other processes write other ranges. Each function throws
/// std::runtime_error with `failure` and the system's reason.
class RangeWriter {
 public:
  RangeWriter(const std::filesystem::path& file, std::uint64_t first_byte, std::uint64_t bytes, std::string failure);
  RangeWriter(const RangeWriter&) = delete;
  RangeWriter& operator=(const RangeWriter&) = delete;
  ~RangeWriter();

  /// Has the disk start on what it is given, where the system allows, so that less is left for `sync`.
  void append(std::span<const std::byte> bytes);

  /// Waits until all that this machine has written to the file is on the disk.
  void sync() const;

 private:
  [[noreturn]] void fail() const;

  std::string failure_;
  int descriptor_;
  std::uint64_t next_;
  std::uint64_t started_;  // the disk has been told of all before this byte
};

}  // namespace coset::detail
