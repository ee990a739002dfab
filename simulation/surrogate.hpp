// Record a run once, and replay it at other values of the circuit's parameters.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace coset {

namespace detail {
class SurrogateState;
}

struct SurrogateOptions {
  /// Under a cutoff, a recording keeps the terms that would pass it once the angles have moved by about this much, in
  /// radians. It holds until one has moved further. A larger radius takes more terms. It is over 0 and at most 1.
  double radius = 0.1;
  /// Called with the drift before a surrogate records again. An exception from it leaves the surrogate as it was.
  std::function<void(double drift)> on_drift = {};
};

/// The results for some sets of parameters.
struct Replayed {
  std::vector<double> values;     ///< one for each set
  std::vector<double> gradients;  ///< laid out as the sets, if they were asked for
};

struct ValueAndGradient {
  double value = 0;
  std::vector<double> gradient;
};

/// The expectation value as a function of the parameters. docs/many_runs.md says where it holds.
///
/// Every call that takes values throws std::invalid_argument if their count is wrong, or a value or an angle is not
/// finite. One that has drifted over 1 first records again at those values, and then throws as `record` does. Results
/// have the same bits on every space, alone or in a batch. Use one object on one thread at a time.
class Surrogate {
 public:
  explicit Surrogate(std::unique_ptr<detail::SurrogateState> state);
  Surrogate(Surrogate&&) noexcept;
  Surrogate& operator=(Surrogate&&) noexcept;
  ~Surrogate();

  /// Those of the preparation and then those of the circuit, with the values of the last recording.
  std::span<const Parameter> parameters() const;

  /// These two run on the calling thread, and need no Kokkos. The gradient is the exact derivative of the value.
  double value(std::span<const double> values);
  ValueAndGradient value_and_gradient(std::span<const double> values);

  /// Replays many sets of values, which follow each other in `sets`. Runs on `space`, which is one that `propagate`
  /// takes, and waits for it. Work that is too little for a GPU stays on the host. Many threads also share a
  /// single set of a large surrogate, once it has been replayed ten times, for more memory.
  template <class Space>
  Replayed replay(const Space& space, std::span<const double> sets, bool with_gradients = false);

  /// The value with an uncertainty. It takes a run at these values with the same truncation, and is the distance to
  /// that run's value plus that run's own uncertainty.
  template <class Space>
  Overlap value_with_uncertainty(const Space& space, std::span<const double> values);

  /// The furthest that an angle has moved from the last recording, in units of the radius. It is 0 if no cutoff has
  /// dropped a term, since the recording then holds everywhere.
  double drift(std::span<const double> values) const;

  void record_again(std::span<const double> values);

  /// How often it has recorded, from 1 on.
  std::uint64_t recordings() const;
  /// The number of products and sums in a replay. Time and memory are in proportion to it.
  std::uint64_t size() const;

  detail::SurrogateState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::SurrogateState> state_;
};

/// Records the paths from `observable` to the start state, at the present values of the parameters. It runs on the
/// calling thread. The surrogate has its own copy of the arguments; `options.stop` and `on_progress` must outlive it.
///
/// Throws as `differentiate` does, and refuses the same options, and a communicator.
Surrogate record(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options = {},
                 const SurrogateOptions& surrogate_options = {});

}  // namespace coset
