#include <coset/io/checkpoint_file.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/hdf5/checkpoint_groups.hpp>
#include <coset/io/hdf5/checkpoint_rows.hpp>
#include <coset/io/hdf5/file_header.hpp>
#include <coset/io/hdf5/history_group.hpp>
#include <coset/io/hdf5/shared_file.hpp>
#include <coset/simulation/run/run_identity.hpp>

#include <utility>

namespace coset {
namespace {

namespace h5 = detail::hdf5;

std::string describe_place(const detail::Snapshot& snapshot) {
  return "in step " + std::to_string(snapshot.steps.size() + 1) + ", with " + detail::counted(snapshot.terms(), "term");
}

/// Calls `read`, and names the file in its errors.
void read_checkpoint(const std::filesystem::path& file, const std::function<void()>& read) {
  const h5::LibraryUse library;
  try {
    read();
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

  // What a file to be resumed holds is checked below, with more to say about it.
  lock_ = detail::take_shared_file(ranks, file_, options_.resume ? "" : "checkpoint");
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
    read_checkpoint(file_, [&] {
      resumed_ = std::make_shared<h5::Group>(h5::Group::open_file(file_));
      check_header(*resumed_, "checkpoint");
      check_traits(*resumed_, traits_);
      snapshot = read_snapshot(*resumed_);
      if (has_overlaps) {
        *options_.overlaps = h5::read_rows<double>(resumed_->open_group("history"), "overlaps", snapshot->steps.size(),
                                                   options_.overlap_strings.size());
      }
      resumed_place_ = describe_place(*snapshot);
    });
  }
  last_saved_ = std::chrono::steady_clock::now();
  return snapshot;
}

void CheckpointFile::end() noexcept {
  resumed_.reset();
  lock_.reset();
}

void CheckpointFile::read_rows(std::size_t group, std::uint64_t most_rows, const RowVisitor& visit) {
  read_checkpoint(file_, [&] {
    read_stored_rows(*ranks_, *resumed_, group, most_rows, visit);
    if (group + 1 == count_saved_groups(*resumed_)) resumed_.reset();
  });
  last_saved_ = std::chrono::steady_clock::now();
  if (options_.log && group == 0) options_.log("resumed from " + file_.string() + ' ' + resumed_place_);
}

void CheckpointFile::refuse(const std::string& cause) const {
  throw InputError(file_.string(), "is damaged: " + cause);
}

bool CheckpointFile::is_asked_to_stop() const { return options_.stop != nullptr && *options_.stop; }

void CheckpointFile::stop_if_asked() const {
  if (!is_asked_to_stop()) return;
  throw RunInterrupted("the run was interrupted while it was planned, and had nothing to save");
}

CheckpointFile::Request CheckpointFile::request() {
  const auto own = [&] {
    if (is_asked_to_stop()) return Request::save_and_stop;
    if (options_.save_now != nullptr && options_.save_now->exchange(false)) return Request::save;
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - last_saved_;
    return waited.count() >= options_.every_seconds ? Request::save : Request::none;
  };
  return static_cast<Request>(ranks_->most(static_cast<std::uint64_t>(own())));
}

void CheckpointFile::write(const detail::Snapshot& snapshot, const GroupSource& visit_group) const {
  const h5::LibraryUse library;
  detail::replace_shared_file(*ranks_, file_, [&](const std::filesystem::path& draft) {
    if (ranks_->rank() != 0) return h5::write_stored_rows(*ranks_, draft, nullptr, snapshot, visit_group);
    h5::check_holds_no_other(file_, "checkpoint");
    h5::Group root = h5::Group::create_file(draft);
    write_header(root, "checkpoint", snapshot.groups.size() > 1 ? 2 : 1);
    write_traits(root, traits_);
    write_snapshot(root, snapshot);
    if (options_.overlaps != nullptr) {
      write_rows(root.open_group("history"), "overlaps", *options_.overlaps, options_.overlap_strings.size());
    }
    write_stored_rows(*ranks_, draft, &root, snapshot, visit_group);
    root.close();
  });
}

void CheckpointFile::save(Request request, const detail::Snapshot& snapshot, const GroupSource& visit_group) {
  if (options_.overlaps != nullptr) {
    h5::check_overlaps(*options_.overlaps, snapshot.steps.size(), options_.overlap_strings.size());
  }
  std::string news = "saved to " + file_.string() + ' ' + describe_place(snapshot);
  try {
    write(snapshot, visit_group);
  } catch (const std::runtime_error& error) {
    if (!options_.log || request == Request::save_and_stop) throw;
    news = std::string("warning: ") + error.what() + ". Any older checkpoint is whole, and the run goes on";
  }
  if (request == Request::save_and_stop) throw RunInterrupted("the run was interrupted, and " + news);
  if (options_.log) options_.log(news);
  last_saved_ = std::chrono::steady_clock::now();
}

}  // namespace coset
