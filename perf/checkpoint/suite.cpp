// The suite `checkpoint`: saving a sum, against writing as many bytes from host memory. Both end on the disk, in the
// current folder.
#include <coset/io/checkpoint_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <span>
#include <stdexcept>

#include "harness.hpp"
#include "propagate/coset_run.hpp"

namespace coset::perf {
namespace {

constexpr int rounds = 5;

void write_plainly(const std::filesystem::path& file, std::span<const char> bytes) {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  ssize_t written = 1;
  for (; !bytes.empty() && written > 0; bytes = bytes.subspan(std::max<ssize_t>(written, 0))) {
    written = ::write(descriptor, bytes.data(), bytes.size());
  }
  const bool is_on_disk = bytes.empty() && ::fsync(descriptor) == 0;
  ::close(descriptor);
  if (!is_on_disk) throw std::runtime_error("cannot write " + file.string());
}

/// Saves before each of the last windows of a run, and writes as many bytes after each save. The round with the median
/// ratio counts.
Measurement measure_saves(Backend backend, const Case& chosen) {
  const TemporaryFile file(".");
  std::vector<Measurement> all;
  std::atomic<bool> save_now = false;
  std::chrono::steady_clock::time_point asked;
  std::uint64_t terms = 0;
  const auto after_save = [&](const std::string& news) {
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - asked;
    if (!std::filesystem::exists(file.path)) throw std::runtime_error(news);
    std::vector<char> bytes(std::filesystem::file_size(file.path));
    std::iota(bytes.begin(), bytes.end(), 0);
    file.remove();
    ::sync();
    const double plain_seconds = seconds_of([&] { write_plainly(file.path, bytes); });
    file.remove();
    ::sync();
    all.push_back({chosen.name,
                   seconds.count(),
                   "write and fsync",
                   plain_seconds,
                   {{"terms", static_cast<double>(terms)}, {"bytes", static_cast<double>(bytes.size())}}});
  };
  CheckpointFile checkpoint(file.path, {.every_seconds = HUGE_VAL, .save_now = &save_now, .log = after_save});
  PropagateOptions options;
  options.checkpoint = &checkpoint;
  options.on_progress = [&](const Progress& progress) {
    terms = progress.terms;
    save_now = progress.steps_done + 3 >= chosen.run.repeat && all.size() < rounds;
    asked = std::chrono::steady_clock::now();
  };
  prepare_coset(backend, chosen, options)();
  std::ranges::sort(all, {}, [](const Measurement& round) { return round.peer_seconds / round.seconds; });
  return all.at(all.size() / 2);
}

void run_checkpoints(Session& session) {
  // The second has Cliffords pending at each window.
  for (const std::string workload : {"tilted", "kicked"}) {
    const std::string name = workload + session.size<std::string>("/quick", "/small", "/large");
    if (session.wants(name)) session.record(measure_saves(session.backend, case_named(name)));
  }
}

const Registration registration("checkpoint", {"saves a run, against a plain write", run_checkpoints});

}  // namespace
}  // namespace coset::perf
