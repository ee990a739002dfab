#include <coset/io/checkpoint_file.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/detail/replace_file.hpp>
#include <coset/io/detail/shared_file.hpp>
#include <coset/io/hdf5/checkpoint_groups.hpp>
#include <coset/io/hdf5/checkpoint_rows.hpp>
#include <coset/io/hdf5/file_header.hpp>
#include <coset/io/hdf5/history_group.hpp>
#include <coset/simulation/engine/run_traits.hpp>

#include <utility>

namespace coset {
namespace {

namespace h5 = detail::hdf5;

std::string describe_place(const detail::Snapshot& snapshot) {
  return "in step " + std::to_string(snapshot.steps.size() + 1) + ", with " + detail::counted(snapshot.terms, "term");
}

/// Returns what `read` does, given the root group of a checkpoint.
template <class Read>
auto read_checkpoint(const std::filesystem::path& file, const Read& read) {
  const h5::LibraryUse library;
  try {
    const h5::Group root = h5::Group::open_file(file);
    check_header(root, "checkpoint");
    return read(root);
  } catch (const h5::Error& error) {
    throw InputError(file.string(), error.what());
  }
}

}  // namespace

CheckpointFile::CheckpointFile(std::filesystem::path file, CheckpointOptions options)
    : file_(std::move(file)), options_(std::move(options)) {
  if (!(options_.every_seconds >= 0)) throw std::invalid_argument("every_seconds must be 0 or more");
}

std::optional<detail::Snapshot> CheckpointFile::begin(const detail::Ranks& ranks,
                                                      const std::vector<detail::RunTrait>& traits) {
  ranks_ = &ranks;
  traits_ = traits;
  const bool has_overlaps = options_.overlaps != nullptr && !options_.overlap_strings.empty();
  traits_.push_back(
      {"overlap_strings", has_overlaps ? detail::digest_of(options_.overlap_strings) : "none", "sum to overlap with"});
  if (!has_overlaps) options_.overlaps = nullptr;

  std::error_code is_absent;
  const bool is_there = std::filesystem::is_regular_file(file_, is_absent);
  if (ranks.sum(is_there ? 1 : 0) % ranks.size() != 0) {
    throw std::runtime_error(file_.string() + ": only some ranks see it; all must share its folder");
  }
  if (is_there && !options_.resume) {
    throw std::runtime_error(file_.string() +
                             ": is there already; ask to resume from it, or delete it to start afresh");
  }
  std::optional<detail::Snapshot> snapshot;
  if (is_there) {
    snapshot = read_checkpoint(file_, [&](const h5::Group& root) {
      check_traits(root, traits_);
      detail::Snapshot saved = read_snapshot(root);
      if (has_overlaps) {
        *options_.overlaps = h5::read_rows<double>(root.open_group("history"), "overlaps", saved.steps.size(),
                                                   options_.overlap_strings.size());
      }
      return saved;
    });
    resumed_place_ = describe_place(*snapshot);
  }
  if (ranks.rank() == 0) detail::remove_drafts(file_);
  detail::check_shared_file(ranks, file_);
  last_saved_ = std::chrono::steady_clock::now();
  return snapshot;
}

void CheckpointFile::read_rows(std::uint64_t most_rows, const RowVisitor& visit) {
  read_checkpoint(file_, [&](const h5::Group& root) { read_stored_rows(*ranks_, root, most_rows, visit); });
  last_saved_ = std::chrono::steady_clock::now();
  if (options_.log) options_.log("resumed from " + file_.string() + ' ' + resumed_place_);
}

void CheckpointFile::refuse(const std::string& cause) const {
  throw InputError(file_.string(), "is damaged: " + cause);
}

CheckpointFile::Request CheckpointFile::request() {
  const auto own = [&] {
    if (options_.stop != nullptr && *options_.stop) return Request::save_and_stop;
    if (options_.save_now != nullptr && options_.save_now->exchange(false)) return Request::save;
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - last_saved_;
    return waited.count() >= options_.every_seconds ? Request::save : Request::none;
  };
  return static_cast<Request>(ranks_->most(static_cast<std::uint64_t>(own())));
}

void CheckpointFile::write(const detail::Snapshot& snapshot,
                           const std::function<void(const RowVisitor&)>& visit_rows) const {
  const h5::LibraryUse library;
  detail::replace_shared_file(*ranks_, file_, [&](const std::filesystem::path& draft) {
    if (ranks_->rank() != 0) return h5::write_stored_rows(*ranks_, draft, nullptr, snapshot, visit_rows);
    h5::Group root = h5::Group::create_file(draft);
    write_header(root, "checkpoint");
    write_traits(root, traits_);
    write_snapshot(root, snapshot);
    if (options_.overlaps != nullptr) {
      write_rows(root.open_group("history"), "overlaps", *options_.overlaps, options_.overlap_strings.size());
    }
    write_stored_rows(*ranks_, draft, &root, snapshot, visit_rows);
    root.close();
  });
}

void CheckpointFile::save(Request request, const detail::Snapshot& snapshot,
                          const std::function<void(const RowVisitor&)>& visit_rows) {
  if (options_.overlaps != nullptr) {
    h5::check_overlaps(*options_.overlaps, snapshot.steps.size(), options_.overlap_strings.size());
  }
  std::string news = "saved to " + file_.string() + ' ' + describe_place(snapshot);
  try {
    write(snapshot, visit_rows);
  } catch (const std::runtime_error& error) {
    if (!options_.log || request == Request::save_and_stop) throw;
    news = std::string("warning: ") + error.what() + ". Any older checkpoint is whole, and the run goes on";
  }
  if (request == Request::save_and_stop) throw RunInterrupted("the run was interrupted, and " + news);
  if (options_.log) options_.log(news);
  last_saved_ = std::chrono::steady_clock::now();
}

}  // namespace coset
