#pragma once

#include <coset/simulation/run/backend.hpp>
#include <coset/simulation/surrogate.hpp>
#include <coset/simulation/surrogate/angle_map.hpp>
#include <coset/simulation/surrogate/host_replay.hpp>
#include <coset/simulation/surrogate/levels.hpp>
#include <coset/simulation/surrogate/shared_replay.hpp>

#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// What a surrogate is of.
struct SurrogateSource {
  Circuit circuit;
  PauliSum observable;
  PropagateOptions options;
  SurrogateOptions surrogate_options;
  /// The surrogate's own, with the values of the last recording.
  std::vector<Parameter> parameters;
  /// Each parameter of the preparation and then of the circuit, in terms of those.
  std::vector<Expression> arguments;
};

struct Recording {
  AngleMap angles;
  Tape tape;
  /// The angles that it was made at, if it holds only near those.
  std::vector<double> centre = {};
};

/// Replays some sets, as HostReplay::run does.
using ReplayCall =
    std::function<void(std::span<const double> factors, std::span<double> values, std::span<double> slopes)>;

/// What a batch needs from its execution space.
struct ReplaySpace {
  HostExecution host;
  /// Returns a call for up to so many sets, by a LevelReplay. Without this, host threads share the sets.
  std::function<ReplayCall(const Tape&, const Levels&, std::size_t sets, bool with_slopes)> on_device = {};
  std::function<std::uint64_t()> free_device_bytes = {};
  /// The device gets a batch only if its levels have this many nodes times sets on average.
  std::uint64_t least_work_in_level = 20'000;
  /// A thread takes no fewer nodes of a level of a SharedReplay. With 1, which is for tests, every set gets one.
  std::size_t least_share_of_level = 1'000;
};

/// on_spaces.cpp defines it. With `as_device`, which is for tests, every batch goes through the kernels of a device.
template <class Space>
ReplaySpace replay_space_on(const Space& space, bool as_device);

/// All of a Surrogate that does not depend on the execution space.
class SurrogateState {
 public:
  /// Checks the source, and records unless a recording is given.
  explicit SurrogateState(SurrogateSource source, std::optional<Recording> recording = {});

  SurrogateSource& source() { return source_; }
  const Recording& recording() const { return recording_; }
  std::uint64_t recordings() const { return recordings_; }

  void record(std::span<const double> values);
  double drift(std::span<const double> values) const;

  /// Returns the value, and sets the gradient unless that is empty. It gives nothing if it would have to record first.
  std::optional<double> try_replay(std::span<const double> values, std::span<double> gradient);
  double replay(std::span<const double> values, std::span<double> gradient);

  /// Whether a batch of one set is faster on so many threads than a single replay.
  bool gains_from(int threads) const {
    return threads >= SharedReplay::least_threads && recording_.tape.size() >= SharedReplay::least_nodes;
  }

  /// batch.cpp defines it.
  Replayed replay(const ReplaySpace& space, std::span<const double> sets, bool with_gradients);

  Overlap value_with_uncertainty(const Backend& backend, std::span<const double> values);

 private:
  friend class ReplayBatch;

  /// Sets the angles of `map` at these values, or throws std::invalid_argument.
  void find_angles(const AngleMap& map, std::span<const double> values, std::span<double> angles) const;
  double drift_of(std::span<const double> angles) const;
  void record_after_drift(std::span<const double> values);
  Recording make_recording(std::span<const double> values) const;

  SurrogateSource source_;
  Recording recording_;
  std::uint64_t recordings_ = 1;
  std::optional<Levels> levels_;  // made for the first batch on a device
  std::optional<SharedReplay> shared_;
  int replays_before_shared_ = 0;

  // The scratch of a single replay.
  HostReplay host_;
  std::vector<double> angles_;
  std::vector<double> factors_;
  std::vector<double> slopes_;
};

/// Sets the factors of one set from its angles. They lie `stride` apart.
void set_factors(std::span<const double> angles, double* factors, std::size_t stride);

/// Sets the derivatives of the value by the angles, from the slopes of a replay, which are laid out as its factors.
void set_angle_slopes(const double* factors, const double* slopes, std::size_t stride, double scale,
                      std::span<double> by_angle);

}  // namespace coset::detail
