#include <coset/io/hdf5/file_header.hpp>
#include <coset/io/hdf5/shared_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace coset::detail {
namespace {

using DraftUse = std::function<void(const std::filesystem::path&)>;

/// Rank 0 calls `with_draft`, and every rank then uses that draft.
void share_draft(const Ranks& ranks, const std::filesystem::path& target,
                 void (*with_draft)(const std::filesystem::path&, const DraftUse&), const DraftUse& use) {
  if (ranks.size() == 1) return with_draft(target, use);
  ranks.together([&] {
    if (ranks.rank() == 0) {
      return with_draft(target, [&](const std::filesystem::path& draft) {
        ranks.broadcast(0, std::filesystem::absolute(draft).string());
        use(draft);
        ranks.wait_for_all();
      });
    }
    const std::string draft = ranks.broadcast(0, std::string());
    try {
      if (::access(draft.c_str(), W_OK) != 0) {
        throw std::runtime_error("this rank cannot reach the folder that rank 0 writes to; all must share it");
      }
      use(draft);
    } catch (const std::runtime_error& error) {
      throw unwritable(target, error);
    }
    ranks.wait_for_all();
  });
}

}  // namespace

void replace_shared_file(const Ranks& ranks, const std::filesystem::path& target, const DraftUse& write) {
  share_draft(ranks, target, replace_file, write);
}

void check_shared_file(const Ranks& ranks, const std::filesystem::path& target) {
  share_draft(ranks, target, check_replaceable, [](const std::filesystem::path&) {});
}

std::unique_ptr<FileLock> take_shared_file(const Ranks& ranks, const std::filesystem::path& target,
                                           const std::string& content) {
  std::unique_ptr<FileLock> lock;
  ranks.together([&] {
    if (ranks.rank() == 0) lock = std::make_unique<FileLock>(target);
  });
  share_draft(ranks, target, check_replaceable, [&](const std::filesystem::path&) {
    if (ranks.rank() == 0 && !content.empty()) hdf5::check_holds_no_other(target, content);
  });
  return lock;
}

RangeWriter::RangeWriter(const std::filesystem::path& file, std::uint64_t first_byte, std::uint64_t bytes,
                         std::string failure)
    : failure_(std::move(failure)),
      descriptor_(::open(file.c_str(), O_WRONLY | O_CLOEXEC)),
      next_(first_byte),
      started_(first_byte) {
  if (descriptor_ < 0) fail();
  // Without a lock, an NFS client may write whole pages, over its neighbours' bytes. Systems that refuse one need none.
  struct flock range = {};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(first_byte);
  range.l_len = static_cast<off_t>(bytes);
  if (bytes > 0) ::fcntl(descriptor_, F_SETLK, &range);
}

RangeWriter::~RangeWriter() { ::close(descriptor_); }

void RangeWriter::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(next_));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail();
    bytes = bytes.subspan(written);
    next_ += written;
  }
#ifdef SYNC_FILE_RANGE_WRITE
  constexpr std::uint64_t bytes_to_start = 4 << 20;
  if (next_ - started_ < bytes_to_start) return;
  ::sync_file_range(descriptor_, static_cast<off_t>(started_), static_cast<off_t>(next_ - started_),
                    SYNC_FILE_RANGE_WRITE);
  started_ = next_;
#endif
}

void RangeWriter::sync() const {
  if (::fsync(descriptor_) != 0) fail();
}

void RangeWriter::fail() const {
  throw std::runtime_error(failure_ + " (" + std::generic_category().message(errno) + ')');
}

}  // namespace coset::detail
