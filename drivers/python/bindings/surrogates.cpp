// A small single replay is made on the caller's thread, since it needs no Kokkos and may take only microseconds.

#include <coset/io/circuits/program.hpp>
#include <coset/io/surrogate_file.hpp>
#include <coset/simulation/surrogate/state.hpp>

#include "bindings.hpp"
#include "watch.hpp"

namespace coset::python {
namespace {

using Values = InputArray<double>;

std::span<const double> span_of(const Values& values) { return {values.data(), values.size()}; }

/// Lets a Watch follow a surrogate's work for as long as this lives.
class Watched {
 public:
  Watched(Surrogate& surrogate, Watch& watch) : options_(surrogate.state().source().options) {
    options_ = watch.connect(std::move(options_));
  }
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  ~Watched() { disconnect(options_); }

  static void disconnect(PropagateOptions& options) {
    options.on_step = nullptr;
    options.on_progress = nullptr;
    options.stop = nullptr;
  }

 private:
  PropagateOptions& options_;
};

Surrogate record_with(const detail::Program& program, const PauliSum& observable, const PropagateOptions& options,
                      double radius, const std::vector<std::pair<std::string, double>>& parameters,
                      std::vector<Expression> arguments, Watch& watch) {
  detail::SurrogateSource source{program.circuit, observable, watch.connect(options),
                                 {radius},        {},         std::move(arguments)};
  for (const auto& [name, value] : parameters) source.parameters.push_back({name, value});
  Surrogate surrogate(std::make_unique<detail::SurrogateState>(std::move(source)));
  Watched::disconnect(surrogate.state().source().options);
  return surrogate;
}

}  // namespace

void bind_surrogates(nb::module_& module) {
  using Gradient = nb::ndarray<double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  const auto try_replay = [](Surrogate& self, const Values& values, const Gradient& gradient) {
    if (gradient.size() != 0 && gradient.size() != values.size()) throw std::logic_error("the gradient does not fit");
    return self.state().try_replay(span_of(values), {gradient.data(), gradient.size()});
  };
  const auto record_again = [](Surrogate& self, const Values& values, Watch& watch) {
    const Watched watched(self, watch);
    self.record_again(span_of(values));
  };
  const auto replay = [](Surrogate& self, const Backend& backend, const Values& sets, bool with_gradients,
                         Watch& watch) {
    Replayed result;
    {
      const nb::gil_scoped_release release;
      const Watched watched(self, watch);
      result = backend.replay(self, span_of(sets), with_gradients);
    }
    return std::pair(to_array(std::move(result.values)), to_array(std::move(result.gradients)));
  };
  const auto uncertainty = [](Surrogate& self, const Backend& backend, const Values& values, Watch& watch) {
    const Watched watched(self, watch);
    return backend.value_with_uncertainty(self, span_of(values)).uncertainty;
  };
  const auto parameters = [](const Surrogate& self) {
    std::vector<std::pair<std::string, double>> all;
    for (const auto& [name, value] : self.parameters()) all.emplace_back(name, value);
    return all;
  };
  nb::class_<Surrogate>(module, "Surrogate")
      .def("parameters", parameters)
      .def("try_replay", try_replay, WithoutGil())
      .def("gains_from", [](const Surrogate& self, int threads) { return self.state().gains_from(threads); })
      .def("drift", [](const Surrogate& self, const Values& values) { return self.drift(span_of(values)); })
      .def("record_again", record_again, WithoutGil())
      .def("replay", replay)
      .def("uncertainty", uncertainty, WithoutGil())
      .def("recordings", &Surrogate::recordings)
      .def("size", &Surrogate::size);
  module.def("record", record_with, WithoutGil());
  module.def("write_surrogate", write_surrogate, WithoutGil());
  module.def("read_surrogate", read_surrogate, WithoutGil());
}

}  // namespace coset::python
