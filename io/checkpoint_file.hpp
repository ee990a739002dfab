// Saving a run as it goes, and resuming it. docs/checkpoints.md is the guide, and docs/formats.md gives the layout.
#pragma once

#include <coset/io/input_error.hpp>
#include <coset/simulation/run/checkpointer.hpp>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace coset {
namespace detail {
class FileLock;
namespace hdf5 {
class Group;
}
}  // namespace detail

struct CheckpointOptions {
  /// A save is due this long after the run began or the last one ended. With 0, one is due before each pass.
  double every_seconds = 600;
  /// Whether the run goes on from the file if there is one. Without this, an old file is refused and left alone.
  bool resume = false;
  /// Flags that a signal handler or another thread may set. For the first, the run saves before its next pass, clears
  /// it and goes on. For the second, it cuts a pass short, saves, and throws RunInterrupted.
  std::atomic<bool>* save_now = nullptr;
  const std::atomic<bool>* stop = nullptr;
  /// Is told in a sentence of each save and each resumption. If it is set, a save that fails is reported to it too, and
  /// the run goes on unless it was to stop. Otherwise that throws std::runtime_error.
  std::function<void(const std::string&)> log = {};
  /// Where `on_sum` gathers PropagatedSum::overlaps with `overlap_strings`, a row for each repeat. They are saved with
  /// the run, and put back when it resumes. Those of PropagateOptions::overlap_strings need neither field.
  std::vector<std::vector<double>>* overlaps = nullptr;
  PauliSum overlap_strings = {};
};

/// The run was asked to stop, and all that it had done is saved.
class RunInterrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An HDF5 file for PropagateOptions::checkpoint to point to. Whatever happens, it is a whole checkpoint or absent.
///
/// `propagate` throws InputError if the file that it is to resume is damaged, is of a newer format version, or belongs
/// to another circuit, observable or settings. It throws std::runtime_error, before any work, if the file cannot be
/// written or another run is using it. Use it from one thread at a time, unless HDF5 was built thread-safe.
///
/// On many ranks, each has its own object for the same file. A flag or a timer that asks on one rank asks for all.
class CheckpointFile final : public detail::Checkpointer {
 public:
  /// Throws std::invalid_argument if `every_seconds` is negative or not a number.
  explicit CheckpointFile(std::filesystem::path file, CheckpointOptions options = {});

 private:
  bool resumes_unmerged() const override;
  std::optional<detail::Snapshot> begin(const detail::Ranks& ranks,
                                        const std::vector<detail::RunTrait>& traits) override;
  void end() noexcept override;
  void read_rows(std::size_t group, std::uint64_t most_rows, const RowVisitor& visit) override;
  [[noreturn]] void refuse(const std::string& cause) const override;
  Request request() override;
  bool is_asked_to_stop() const override;
  void stop_if_asked() const override;
  void save(Request request, const detail::Snapshot& snapshot, const GroupSource& visit_group) override;

  void write(const detail::Snapshot& snapshot, const GroupSource& visit_group) const;

  const detail::Ranks* ranks_ = nullptr;
  std::filesystem::path file_;
  CheckpointOptions options_;
  std::vector<detail::RunTrait> traits_;
  std::shared_ptr<const detail::FileLock> lock_;
  /// Open from `begin` until its rows are read, so that they belong to its snapshot even if the path is given a new
  /// file.
  std::shared_ptr<const detail::hdf5::Group> resumed_;
  std::string resumed_place_;
  std::chrono::steady_clock::time_point last_saved_;
};

}  // namespace coset
