// What a suite of coset-perf needs. A suite is a function and its registration:
//
//     void run_copy(Session& session) {
//       if (!session.wants("1M")) return;
//       with_space(session.backend(), [&](const auto& space) {   // with_space.hpp
//         session.record({.name = "1M", .seconds = ..., .peer = "memcpy", .peer_seconds = ...});
//       });
//     }
//     const Registration registration({"copy", "copies a view", run_copy});
//
// and one call of coset_add_perf_suite in CMakeLists.txt. A suite that finds a wrong result throws.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backend.hpp"

namespace coset::perf {

/// One case, timed for Coset and for a peer in the same run.
struct Measurement {
  std::string name;
  double seconds = 0;
  std::string peer;
  double peer_seconds = 0;
  std::vector<std::pair<std::string, double>> extra = {};  ///< further columns, such as {"terms", 1e6}
};

/// What the command line asked of a suite, and where its measurements go.
class Session {
 public:
  /// `filters` selects the cases whose names contain one of them; none selects every case.
  Session(Backend backend, bool quick, std::vector<std::string> filters);

  Backend backend() const { return backend_; }

  /// Whether the whole suite must end within 30 s on two cores.
  bool quick() const { return quick_; }

  /// Whether the case of this name is to run.
  bool wants(std::string_view name) const;

  void record(Measurement measurement) { measurements_.push_back(std::move(measurement)); }
  const std::vector<Measurement>& measurements() const { return measurements_; }

 private:
  Backend backend_;
  bool quick_;
  std::vector<std::string> filters_;
  std::vector<Measurement> measurements_;
};

struct Suite {
  std::string name;
  std::string summary;
  std::function<void(Session&)> run;
};

/// Makes a suite known to the command. Define one at namespace scope.
struct Registration {
  explicit Registration(Suite suite);
};

/// In order of name.
const std::vector<Suite>& registered_suites();

/// The wall time of one call. `work` must wait for the kernels that it starts.
template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The least wall time of `runs` calls of `work`, each after an untimed call of `prepare`.
template <class Prepare, class Work>
double best_seconds_of(int runs, const Prepare& prepare, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    prepare();
    best = std::min(best, seconds_of(work));
  }
  return best;
}

}  // namespace coset::perf
