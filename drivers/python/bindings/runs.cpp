// Runs, their options and their results. A run never calls into Python: it leaves its news with a Watch.

#include <coset/io/checkpoint_file.hpp>
#include <coset/io/circuits/program.hpp>
#include <coset/io/product_state_text.hpp>
#include <coset/io/result_file.hpp>

#include <atomic>
#include <mutex>
#include <stdexcept>

#include "bindings.hpp"

namespace coset::python {
namespace {

using detail::Program;

/// Follows one run, for another thread to read and to stop.
class Watch {
 public:
  void stop() { is_stopped_ = true; }

  void gather_overlaps(PauliSum strings) { overlap_strings_ = std::move(strings); }

  void use_checkpoint(const std::filesystem::path& file, double every_seconds, bool resume) {
    checkpoint_.emplace(file, CheckpointOptions{.every_seconds = every_seconds,
                                                .resume = resume,
                                                .stop = &is_stopped_,
                                                .log = [this](const std::string& line) { note(news_.log, line); },
                                                .overlaps = &overlaps_,
                                                .overlap_strings = overlap_strings_});
  }

  PropagateOptions connect(PropagateOptions options) {
    options.on_step = [this](const StepReport& report) { note(news_.steps, report); };
    options.on_progress = [this](const Progress& progress) {
      const std::scoped_lock lock(mutex_);
      news_.progress = progress;
    };
    if (!overlap_strings_.empty()) {
      options.on_sum = [this](const StepReport&, const PropagatedSum& sum) {
        overlaps_.push_back(sum.overlaps(overlap_strings_));
      };
    }
    if (checkpoint_) options.checkpoint = &*checkpoint_;
    if (!checkpoint_) options.stop = &is_stopped_;
    return options;
  }

  /// The latest progress, if there was any since the last call, and the steps and the checkpoint's messages since then.
  auto take_news() {
    const std::scoped_lock lock(mutex_);
    News news = std::exchange(news_, {});
    return std::tuple(news.progress, std::move(news.steps), std::move(news.log));
  }

  /// Only once the run has ended.
  const std::vector<std::vector<double>>& overlaps() const { return overlaps_; }

 private:
  struct News {
    std::optional<Progress> progress;
    std::vector<StepReport> steps;
    std::vector<std::string> log;
  };

  template <class T>
  void note(std::vector<T>& list, const T& item) {
    const std::scoped_lock lock(mutex_);
    list.push_back(item);
  }

  std::atomic<bool> is_stopped_ = false;
  std::mutex mutex_;
  News news_;
  PauliSum overlap_strings_;
  std::vector<std::vector<double>> overlaps_;
  std::optional<CheckpointFile> checkpoint_;
};

void bind_state(nb::module_& module) {
  using Vectors = std::vector<std::array<double, 3>>;
  nb::class_<ProductState>(module, "ProductState")
      .def(nb::init<const std::string&>())
      .def_static("from_vectors",
                  [](const Vectors& vectors) {
                    std::vector<BlochVector> qubits;
                    qubits.reserve(vectors.size());
                    for (const auto [x, y, z] : vectors) qubits.push_back({x, y, z});
                    return ProductState(std::move(qubits));
                  })
      .def("vectors", [](const ProductState& state) {
        Vectors vectors(state.size());
        for (std::size_t i = 0; i < state.size(); ++i) vectors[i] = {state[i].x, state[i].y, state[i].z};
        return vectors;
      });
  module.def("read_product_state", read_product_state);
}

void bind_options(nb::module_& module) {
  using Options = PropagateOptions;
  nb::enum_<Direction>(module, "Direction")
      .value("heisenberg", Direction::heisenberg)
      .value("schrodinger", Direction::schrodinger);
  nb::enum_<Exchange>(module, "Exchange")
      .value("auto", Exchange::automatic)
      .value("regroup", Exchange::regroup)
      .value("export", Exchange::export_rows);
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("repeat", &Options::repeat)
      .def_rw("cutoff", &Options::cutoff)
      .def_rw("max_weight", &Options::max_weight)
      .def_rw("state", &Options::state)
      .def_rw("memory_budget", &Options::memory_budget)
      .def_rw("direction", &Options::direction)
      .def_rw("dense_gates", &Options::dense_gates)
      .def_rw("max_terms", &Options::max_terms)
      .def_rw("max_terms_interval", &Options::max_terms_interval)
      .def_rw("raise_cutoff", &Options::raise_cutoff)
      .def_rw("reorder", &Options::reorder)
      .def_rw("exchange", &Options::exchange)
      .def_rw("premerge", &Options::premerge)
      .def("set_communicator",
           [](Options& self, int handle) { self.communicator = Communicator::from_fortran_handle(handle); })
      .def("set_prepare", [](Options& self, const Program& prepare) { self.prepare = prepare.circuit; });
}

void bind_results(nb::module_& module) {
  nb::class_<Progress>(module, "Progress")
      .def_ro("steps_done", &Progress::steps_done)
      .def_ro("fraction", &Progress::fraction)
      .def_ro("terms", &Progress::terms);
  nb::class_<StepReport>(module, "StepReport")
      .def(nb::init<double, std::uint64_t, double, double, double, std::uint64_t, double>())
      .def("exchange_fields",
           [](const StepReport& self) {
             const ExchangeReport& sent = self.exchange;
             return std::tuple(sent.bytes_sent, sent.rows_sent, sent.rows_exported, sent.rows_premerged, sent.fallbacks,
                               sent.rounds, sent.fullest_rank, sent.packing_seconds, sent.premerge_seconds,
                               sent.waiting_seconds, sent.receiving_seconds);
           })
      .def("fields", [](const StepReport& self) {
        return std::tuple(self.value, self.terms, self.dropped_l1, self.dropped_l2, self.seconds, self.peak_bytes,
                          self.cutoff);
      });
  nb::class_<PropagatedSum>(module, "PropagatedSum")
      .def("l2_norm", &PropagatedSum::l2_norm, WithoutGil())
      .def("expectation", &PropagatedSum::expectation, WithoutGil())
      .def("overlaps", &PropagatedSum::overlaps, WithoutGil())
      .def("overlap", &PropagatedSum::overlap, WithoutGil())
      .def("to_pauli_sum", &PropagatedSum::to_pauli_sum, WithoutGil())
      .def("release", [](PropagatedSum& self) { self = {}; });
}

void bind_result_files(nb::module_& module) {
  using Overlaps = std::vector<std::vector<double>>;
  nb::class_<Evolution>(module, "Evolution")
      .def(nb::init<PauliSum, double, int>())
      .def_ro("hamiltonian", &Evolution::hamiltonian)
      .def_ro("time", &Evolution::time)
      .def_ro("order", &Evolution::order);
  nb::class_<RunSettings>(module, "RunSettings")
      .def(nb::init<>())
      .def_rw("circuit", &RunSettings::circuit)
      .def_rw("qubits", &RunSettings::qubits)
      .def_rw("observable", &RunSettings::observable)
      .def_rw("options", &RunSettings::options)
      .def_rw("backend", &RunSettings::backend)
      .def_rw("noise", &RunSettings::noise)
      .def_rw("prepare", &RunSettings::prepare)
      .def_rw("overlap_strings", &RunSettings::overlap_strings)
      .def_rw("evolution", &RunSettings::evolution);
  module.def(
      "write_result",
      [](const std::filesystem::path& file, const RunSettings& settings, const std::vector<StepReport>& steps,
         const PropagatedSum& sum, const Overlaps& overlaps, const std::optional<std::vector<double>>& gradient) {
        write_result(file, settings, {steps.at(steps.size() - 1), steps, sum}, {overlaps, gradient});
      },
      nb::arg("file"), nb::arg("settings"), nb::arg("steps"), nb::arg("sum"), nb::arg("overlaps"),
      nb::arg("gradient").none(), WithoutGil());
  module.def(
      "read_result",
      [](const std::filesystem::path& file) {
        auto [settings, steps, sum, extras] = read_result(file);
        return std::tuple(std::move(settings), std::move(steps), std::move(sum), std::move(extras.overlaps),
                          std::move(extras.gradient));
      },
      WithoutGil());
}

}  // namespace

void bind_runs(nb::module_& module, nb::class_<Backend>& backend) {
  bind_state(module);
  bind_options(module);
  bind_results(module);
  bind_result_files(module);
  nb::class_<Watch>(module, "Watch")
      .def(nb::init<>())
      .def("stop", &Watch::stop)
      .def("gather_overlaps", &Watch::gather_overlaps)
      .def("use_checkpoint", &Watch::use_checkpoint)
      .def("take_news", &Watch::take_news)
      .def("overlaps", &Watch::overlaps);

  using Options = const PropagateOptions&;
  const auto propagate = [](const Backend& self, const Program& program, const PauliSum& observable, Options options,
                            Watch& watch) {
    PropagateResult result = self.propagate(program.circuit, observable, watch.connect(options));
    return std::pair(std::move(result.steps), std::move(result.sum));
  };
  const auto expectation_values = [](const Backend& self, const Program& program,
                                     const std::vector<PauliSum>& observables, Options options, Watch& watch) {
    return self.expectation_values(program.circuit, observables, watch.connect(options));
  };
  const auto differentiate = [](const Backend& self, const Program& program, const PauliSum& observable,
                                Options options, Watch& watch) {
    GradientResult result = self.differentiate(program.circuit, observable, watch.connect(options));
    return std::tuple(std::move(result.steps), std::move(result.gradient), std::move(result.parameter_gradient));
  };
  backend.def("propagate", propagate, WithoutGil())
      .def("expectation_values", expectation_values, WithoutGil())
      .def("differentiate", differentiate, WithoutGil());
}

}  // namespace coset::python
