#include <coset/core/wording.hpp>
#include <coset/simulation/run/calls.hpp>
#include <coset/simulation/run/small_runs.hpp>

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace coset::detail {
namespace {

class Sweep {
 public:
  Sweep(const Circuit& circuit, std::span<const PauliSum> observables, const SweepPoints& points,
        const PropagateOptions& options)
      : circuit_(circuit),
        observables_(observables),
        points_(points),
        of_preparation_(options.prepare ? options.prepare->parameters().size() : 0),
        width_(of_preparation_ + circuit.parameters().size()) {
    if (options.checkpoint != nullptr) throw std::invalid_argument("a sweep cannot be combined with a checkpoint");
    if (observables.empty()) throw std::invalid_argument("a sweep needs an observable");
    if (points.values.size() != points.count * width_) {
      throw std::invalid_argument(fmt::format("a sweep of {} needs {} for each, but got {} in all",
                                              counted(points.count, "point"), counted(width_, "value"),
                                              with_commas(points.values.size())));
    }
    check_run(circuit, observables, options);
    Circuit trial = circuit;
    std::optional<Circuit> prepare = options.prepare;
    for (std::size_t point = 0; point < points.count; ++point) set_values(point, trial, prepare);
  }

  std::vector<StepReport> run(std::size_t point, const Backend& backend, PropagateOptions options) const {
    Circuit circuit = circuit_;
    set_values(point, circuit, options.prepare);
    std::vector<StepReport> last;
    try {
      for (std::vector<StepReport>& steps : run_observables(backend, circuit, observables_, options))
        last.push_back(std::move(steps.back()));
    } catch (const MemoryBudgetExceeded& stop) {
      throw MemoryBudgetExceeded(place(point) + stop.what(), stop.steps(), stop.suggested_cutoff());
    }
    return last;
  }

 private:
  std::string place(std::size_t point) const { return fmt::format("at point {} of {}, ", point + 1, points_.count); }

  void set_values(std::size_t point, Circuit& circuit, std::optional<Circuit>& prepare) const {
    const std::span<const double> values = points_.values.subspan(point * width_, width_);
    try {
      if (prepare) prepare->set_parameters(values.first(of_preparation_));
      circuit.set_parameters(values.subspan(of_preparation_));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(place(point) + error.what());
    }
  }

  const Circuit& circuit_;
  std::span<const PauliSum> observables_;
  const SweepPoints& points_;
  std::size_t of_preparation_;
  std::size_t width_;
};

}  // namespace

std::vector<std::vector<StepReport>> run_sweep(const Backend& backend, const Circuit& circuit,
                                               std::span<const PauliSum> observables, const SweepPoints& points,
                                               const PropagateOptions& options) {
  const Sweep sweep(circuit, observables, points, options);
  std::vector<std::vector<StepReport>> reports;
  PropagateOptions own = options;
  own.on_step = nullptr;
  own.on_sum = nullptr;
  std::size_t observables_done = 0;
  own.on_observable = [&](const std::vector<StepReport>&) { ++observables_done; };
  if (options.on_progress) {
    own.on_progress = [&](const Progress& progress) {
      const double of_point =
          (static_cast<double>(observables_done) + progress.fraction) / static_cast<double>(observables.size());
      options.on_progress({reports.size(),
                           (static_cast<double>(reports.size()) + of_point) / static_cast<double>(points.count),
                           progress.terms, progress.fullness});
    };
  }
  const auto take = [&](std::size_t point, std::vector<StepReport> last) {
    reports.push_back(std::move(last));
    observables_done = 0;
    if (points.on_point) points.on_point(point, reports.back());
  };
  make_runs(backend, own,
            {points.count, [&](std::size_t point) { return sweep.run(point, backend, own); },
             std::bind_front(&Sweep::run, &sweep), take});
  return reports;
}

}  // namespace coset::detail
