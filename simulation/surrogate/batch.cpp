// Replays sets of parameters, on host threads or on a device.
#include <coset/core/free_memory.hpp>
#include <coset/core/wording.hpp>
#include <coset/simulation/surrogate/state.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>
#include <stdexcept>

namespace coset::detail {
namespace {

/// A device takes sets that need about this much memory at a time. More would only take longer to allocate.
constexpr std::uint64_t device_bytes_at_a_time = 1 << 30;
/// A host thread is woken for no fewer nodes times sets than this.
constexpr std::uint64_t least_work_for_thread = 100'000;

}  // namespace

class ReplayBatch {
 public:
  ReplayBatch(SurrogateState& state, const ReplaySpace& space, std::span<const double> sets, bool with_gradients)
      : state_(state), space_(space), sets_(sets), width_(state.source_.parameters.size()) {
    if (width_ == 0 || sets.size() % width_ != 0) {
      throw std::invalid_argument("the surrogate has " + counted(width_, "parameter") + ", so " +
                                  counted(sets.size(), "value") + " make no whole number of sets");
    }
    result_.values.resize(sets.size() / width_);
    result_.gradients.resize(with_gradients ? sets.size() : 0);
  }

  // Each recording serves all the sets that lie near it. The first that is left gets the next.
  Replayed run() && {
    std::vector<std::size_t> left(result_.values.size());
    std::iota(left.begin(), left.end(), 0);
    while (!left.empty()) {
      const auto far = std::ranges::stable_partition(left, [&](std::size_t set) { return is_near(set); });
      const std::span<const std::size_t> near(left.begin(), far.begin());
      if (!near.empty() && !run_in_turn(near) && !run_on_device(near)) run_on_host(near);
      left.erase(left.begin(), far.begin());
      if (!left.empty()) state_.record_after_drift(values_of(left[0]));
    }
    return std::move(result_);
  }

 private:
  /// The arguments of a ReplayCall.
  struct Group {
    std::span<const std::size_t> sets;
    std::vector<double> factors = {};
    std::vector<double> values = {};
    std::vector<double> slopes = {};
  };

  const Recording& recording() const { return state_.recording_; }
  bool has_gradients() const { return !result_.gradients.empty(); }
  std::span<const double> values_of(std::size_t set) const { return sets_.subspan(set * width_, width_); }
  bool is_near(std::size_t set) const { return recording().centre.empty() || state_.drift_of(angles_of(set)) <= 1; }

  std::vector<double> angles_of(std::size_t set) const {
    std::vector<double> angles(recording().angles.size());
    try {
      state_.find_angles(recording().angles, values_of(set), angles);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("in set {}, counted from 0, {}", set, error.what()));
    }
    return angles;
  }

  void begin(Group& group, std::span<const std::size_t> sets, std::size_t lanes) const {
    const PropagateOptions& options = state_.source_.options;
    if (options.stop != nullptr && *options.stop) throw RunStopped("the replay was stopped");
    group.sets = sets;
    group.values.resize(lanes);
    group.factors.resize(cosine_factor(recording().angles.size()) * lanes);
    group.slopes.resize(has_gradients() ? group.factors.size() : 0);
  }

  void load(Group& group, std::size_t lane) const {
    set_factors(angles_of(group.sets[lane]), &group.factors[lane], group.values.size());
  }

  void store(const Group& group, std::size_t lane) {
    const std::size_t set = group.sets[lane];
    result_.values[set] = group.values[lane];
    if (!has_gradients()) return;
    std::vector<double> by_angle(recording().angles.size());
    set_angle_slopes(&group.factors[lane], &group.slopes[lane], group.values.size(), recording().tape.scale, by_angle);
    recording().angles.chain(values_of(set), by_angle, std::span(result_.gradients).subspan(set * width_, width_));
  }

  /// Calls `work(worker, item)` for each item under `count`. Of the items that throw, the first is thrown again.
  template <class Work>
  void share(std::size_t count, std::uint64_t workers, const Work& work) const {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::pair<std::size_t, std::exception_ptr> failure(count, nullptr);
    space_.host.run("coset::replay", static_cast<int>(workers), [&](int worker) {
      for (std::size_t item = next++; item < count; item = next++) {
        try {
          work(worker, item);
        } catch (...) {
          next = count;
          const std::scoped_lock lock(mutex);
          if (item < failure.first) failure = {item, std::current_exception()};
        }
      }
    });
    if (failure.second) std::rethrow_exception(failure.second);
  }

  std::uint64_t threads_for(std::uint64_t work) const {
    return std::clamp<std::uint64_t>(work / least_work_for_thread, 1, space_.host.threads);
  }

  std::uint64_t budget(std::uint64_t free_bytes) const {
    return state_.source_.options.memory_budget.value_or(default_budget(free_bytes));
  }

  /// Lets all threads share each set. Returns false if the tape is too small for that, or the sets are enough to keep
  /// the threads busy.
  bool run_in_turn(std::span<const std::size_t> sets) {
    const Tape& tape = recording().tape;
    const bool is_forced = space_.least_share_of_level == 1;
    const std::size_t threads = space_.host.threads;
    if (!is_forced &&
        (!state_.gains_from(space_.host.threads) || sets.size() * SharedReplay::threads_to_match_one > threads))
      return false;
    const bool is_due = is_forced || state_.replays_before_shared_++ == SharedReplay::replays_without;
    if (!state_.shared_ && is_due && SharedReplay::bytes_per_node * tape.size() <= budget(free_host_bytes()) / 2)
      state_.shared_.emplace(tape, recording().angles.size());
    if (!state_.shared_ && sets.size() > 1) return false;
    Group group;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      begin(group, sets.subspan(i, 1), 1);
      load(group, 0);
      if (state_.shared_) {
        group.values[0] =
            state_.shared_->run(space_.host, space_.least_share_of_level, tape, group.factors, group.slopes);
      } else {
        state_.host_.run(tape, group.factors, group.values, group.slopes);
      }
      store(group, 0);
    }
    return true;
  }

  void run_on_host(std::span<const std::size_t> sets) {
    const Tape& tape = recording().tape;
    const std::uint64_t room = budget(free_host_bytes()) / 2 / HostReplay::bytes_per_set(tape, has_gradients());
    const std::uint64_t threads = threads_for((tape.size() + 16 * recording().angles.size()) * sets.size());
    const bool is_wide = std::min<std::uint64_t>(sets.size(), room) >= threads * HostReplay::most_lanes;
    const std::size_t lanes = is_wide ? HostReplay::most_lanes : 1;
    const std::uint64_t workers = std::clamp<std::uint64_t>(room / lanes, 1, threads);
    std::vector<std::pair<HostReplay, Group>> scratch(workers);
    share(divide_up(sets.size(), lanes), workers, [&](int worker, std::size_t item) {
      auto& [replay, group] = scratch[worker];
      begin(group, sets.subspan(item * lanes, std::min(lanes, sets.size() - item * lanes)), lanes);
      for (std::size_t lane = 0; lane < group.sets.size(); ++lane) load(group, lane);
      replay.run(tape, group.factors, group.values, group.slopes);
      for (std::size_t lane = 0; lane < group.sets.size(); ++lane) store(group, lane);
    });
  }

  /// Returns false if there is no device, or the work is too little for it or does not fit.
  bool run_on_device(std::span<const std::size_t> sets) {
    const Tape& tape = recording().tape;
    if (!space_.on_device || tape.size() * sets.size() < space_.least_work_in_level) return false;
    // Copying the tape to the device takes about as long as one replay on each host thread.
    if (space_.least_work_in_level > 0 && sets.size() <= static_cast<std::size_t>(space_.host.threads)) return false;
    const Levels& levels = state_.levels_ ? *state_.levels_ : state_.levels_.emplace(tape, recording().angles.size());
    const std::uint64_t of_tape = 40 * tape.size() + 20 * tape.runs.size();
    const std::uint64_t of_set = HostReplay::bytes_per_set(tape, has_gradients()) +
                                 2 * sizeof(double) * (tape.runs.size() + levels.factor_uses.size());
    const std::uint64_t room = budget(space_.free_device_bytes());
    if (room < of_tape + of_set) return false;
    const std::size_t most =
        std::min({sets.size(), (room - of_tape) / of_set, std::max<std::size_t>(32, device_bytes_at_a_time / of_set)});
    if (tape.size() * most < space_.least_work_in_level * levels.nodes.size()) return false;

    const ReplayCall call = space_.on_device(tape, levels, most, has_gradients());
    Group group;
    for (std::size_t first = 0; first < sets.size(); first += most) {
      const std::size_t lanes = std::min(most, sets.size() - first);
      begin(group, sets.subspan(first, lanes), lanes);
      for_each_lane(group, [&](std::size_t lane) { load(group, lane); });
      call(group.factors, group.values, group.slopes);
      for_each_lane(group, [&](std::size_t lane) { store(group, lane); });
    }
    return true;
  }

  /// A thread takes the lanes of a whole cache line.
  template <class Work>
  void for_each_lane(const Group& group, const Work& work) const {
    constexpr std::size_t in_line = 8;
    share(divide_up(group.sets.size(), in_line), threads_for(8 * group.factors.size()), [&](int, std::size_t line) {
      for (std::size_t lane = line * in_line; lane < std::min(group.sets.size(), (line + 1) * in_line); ++lane)
        work(lane);
    });
  }

  SurrogateState& state_;
  const ReplaySpace& space_;
  std::span<const double> sets_;
  std::size_t width_;
  Replayed result_;
};

Replayed SurrogateState::replay(const ReplaySpace& space, std::span<const double> sets, bool with_gradients) {
  return ReplayBatch(*this, space, sets, with_gradients).run();
}

}  // namespace coset::detail
