// One file that all ranks of a run write. They must see the same file system.
#pragma once

#include <coset/io/detail/replace_file.hpp>
#include <coset/simulation/comm/ranks.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace coset::detail {

/// `replace_file`, with `write` called on every rank for the same draft. If it throws on one, this throws on all.
void replace_shared_file(const Ranks& ranks, const std::filesystem::path& target,
                         const std::function<void(const std::filesystem::path&)>& write);

/// `check_replaceable`, which also throws if some rank cannot reach what rank 0 makes.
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
