#include <coset/io/hdf5/shared_file.hpp>

#include <coset/io/hdf5/file.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace coset::detail {
namespace {

namespace fs = std::filesystem;

std::runtime_error unwritable(const fs::path& target, const std::runtime_error& cause) {
  return std::runtime_error(fmt::format("{}: cannot be written: {}", target.string(), cause.what()));
}

[[noreturn]] void fail_with(int error) { throw std::runtime_error(std::generic_category().message(error)); }

/// Unlike std::filesystem::canonical, this also follows a link to a file that is yet to be made.
fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;
  std::error_code is_no_link;
  for (int links = 0; links < max_links; ++links) {
    const fs::path next = fs::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    path = path.parent_path() / next;
  }
  fail_with(ELOOP);
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// What the names of the drafts of `file` begin with. Its own name may be too long to be a part of theirs.
std::string draft_prefix(const fs::path& file) {
  return fmt::format("coset-{}-", std::hash<std::string>{}(file.filename().string()));
}

/// The file that `target` leads to. Throws unless that is absent, or a regular file that may be written.
fs::path replaceable_file(const fs::path& target) {
  fs::path file = follow_links(target);
  if (file.empty()) throw std::runtime_error("the name is empty");
  if (struct stat old = {}; ::stat(file.c_str(), &old) == 0) {
    if (S_ISDIR(old.st_mode)) throw std::runtime_error("it is a folder");
    if (!S_ISREG(old.st_mode)) throw std::runtime_error("it is not a regular file");
    if (::access(file.c_str(), W_OK) != 0) fail_with(errno);
  } else if (errno != ENOENT) {
    fail_with(errno);
  }
  return file;
}

[[noreturn]] void fail_to_create_in(const fs::path& folder) {
  if (errno == ENOENT) throw std::runtime_error(fmt::format("there is no folder '{}'", folder.string()));
  fail_with(errno);
}

/// Whether an open file still has this path.
bool has_path(int descriptor, const fs::path& path) {
  struct stat opened = {};
  struct stat named = {};
  return ::fstat(descriptor, &opened) == 0 && ::stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

void remove_drafts(const fs::path& file) {
  std::error_code is_unreadable;
  for (fs::directory_iterator entry(folder_of(file), is_unreadable), end; entry != end;
       entry.increment(is_unreadable)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with(draft_prefix(file)) && name.ends_with(".partial")) ::unlink(entry->path().c_str());
  }
}

/// A new file in the folder of `target`. It is removed again unless it is committed.
class Draft {
 public:
  explicit Draft(const fs::path& target) : target_(replaceable_file(target)), folder_(folder_of(target_)) {
    std::random_device random;
    do {
      path_ = folder_ / fmt::format("{}{}.partial", draft_prefix(target_), random());
      descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
    if (descriptor_ < 0) fail_to_create_in(folder_);
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  ~Draft() {
    ::close(descriptor_);
    if (!is_committed_) ::unlink(path_.c_str());
  }

  const fs::path& path() const { return path_; }

  /// Finds a disk that is full already.
  void try_writing() const {
    const std::string page(4096, '\0');
    if (::write(descriptor_, page.data(), page.size()) < 0) fail_with(errno);
  }

  void commit() {
    if (struct stat old = {}; ::stat(target_.c_str(), &old) == 0) ::fchmod(descriptor_, old.st_mode & 0777U);
    if (::fsync(descriptor_) != 0) fail_with(errno);
    if (::rename(path_.c_str(), target_.c_str()) != 0) fail_with(errno);
    is_committed_ = true;

    // Makes the new name last too. Some file systems cannot, and the file is whole either way.
    if (const int folder = ::open(folder_.c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
      ::fsync(folder);
      ::close(folder);
    }
  }

 private:
  fs::path target_;
  fs::path folder_;
  fs::path path_;
  int descriptor_ = -1;
  bool is_committed_ = false;
};

using DraftUse = std::function<void(const fs::path&)>;

/// Rank 0 calls `with_draft`, and every rank then uses that draft.
void share_draft(const Ranks& ranks, const fs::path& target, void (*with_draft)(const fs::path&, const DraftUse&),
                 const DraftUse& use) {
  if (ranks.size() == 1) return with_draft(target, use);
  ranks.together([&] {
    if (ranks.rank() == 0) {
      return with_draft(target, [&](const fs::path& draft) {
        ranks.broadcast(0, fs::absolute(draft).string());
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

void replace_file(const fs::path& target, const std::function<void(const fs::path&)>& write) {
  try {
    Draft draft(target);
    write(draft.path());
    draft.commit();
  } catch (const std::runtime_error& error) {
    throw unwritable(target, error);
  }
}

void check_replaceable(const fs::path& target, const std::function<void(const fs::path&)>& look) {
  try {
    const Draft draft(target);
    draft.try_writing();
    if (look) look(draft.path());
  } catch (const std::runtime_error& error) {
    throw unwritable(target, error);
  }
}

FileLock::FileLock(const fs::path& target) try {
  const fs::path file = replaceable_file(target);
  path_ = fs::absolute(folder_of(file) / (draft_prefix(file) + "run.lock"));
  descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_create_in(folder_of(file));
  // An owner may have deleted the file since it was opened, and a lock on that one would keep no run out.
  if ((::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || !has_path(descriptor_, path_)) {
    ::close(descriptor_);
    throw std::runtime_error("it is in use by another run; wait until that has ended, or choose another path");
  }
  ::fchmod(descriptor_, 0666);  // so that another user can take over from a killed run
  remove_drafts(file);
} catch (const std::runtime_error& error) {
  throw unwritable(target, error);
}

FileLock::~FileLock() {
  if (has_path(descriptor_, path_)) ::unlink(path_.c_str());
  ::close(descriptor_);
}

void replace_shared_file(const Ranks& ranks, const fs::path& target, const DraftUse& write) {
  share_draft(ranks, target, replace_file, write);
}

void check_shared_file(const Ranks& ranks, const fs::path& target) {
  share_draft(ranks, target, check_replaceable, [](const fs::path&) {});
}

std::unique_ptr<FileLock> take_shared_file(const Ranks& ranks, const fs::path& target, const std::string& content) {
  std::unique_ptr<FileLock> lock;
  ranks.together([&] {
    if (ranks.rank() == 0) lock = std::make_unique<FileLock>(target);
  });
  share_draft(ranks, target, check_replaceable, [&](const fs::path&) {
    if (ranks.rank() == 0 && !content.empty()) hdf5::check_holds_no_other(target, content);
  });
  return lock;
}

RangeWriter::RangeWriter(const fs::path& file, std::uint64_t first_byte, std::uint64_t bytes, std::string failure)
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
  throw std::runtime_error(fmt::format("{} ({})", failure_, std::generic_category().message(errno)));
}

}  // namespace coset::detail
