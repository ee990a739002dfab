#include <coset/io/circuits/program.hpp>

#include "bindings.hpp"
#include "common/value_text.hpp"
#include "watch.hpp"

namespace coset::python {

void bind_echoes(nb::module_& module, nb::class_<Backend>& backend) {
  nb::class_<EchoOptions>(module, "EchoOptions")
      .def(nb::init<>())
      .def_rw("tolerance", &EchoOptions::tolerance)
      .def_rw("max_seconds", &EchoOptions::max_seconds)
      .def_rw("terms", &EchoOptions::terms)
      .def_rw("samples", &EchoOptions::samples)
      .def_rw("seed", &EchoOptions::seed);
  nb::class_<EchoRun>(module, "EchoRun")
      .def_ro("terms", &EchoRun::terms)
      .def_ro("samples", &EchoRun::samples)
      .def_ro("value", &EchoRun::value)
      .def_ro("sampling_error", &EchoRun::sampling_error)
      .def_ro("interference", &EchoRun::interference)
      .def_ro("splits", &EchoRun::splits)
      .def_ro("norm_kept", &EchoRun::norm_kept)
      .def_ro("seconds", &EchoRun::seconds);
  nb::class_<EchoResult>(module, "EchoResult")
      .def_ro("value", &EchoResult::value)
      .def_ro("uncertainty", &EchoResult::uncertainty)
      .def_prop_ro("uncertainty_kind", [](const EchoResult& self) { return drivers::kind_name(self.uncertainty_kind); })
      .def_ro("runs", &EchoResult::runs)
      .def_ro("rotations", &EchoResult::rotations)
      .def_ro("kick_rotations", &EchoResult::kick_rotations)
      .def_ro("seconds", &EchoResult::seconds);
  const auto echo = [](const Backend& self, const detail::Program& program, const PauliSum& observable,
                       EchoOptions settings, const PropagateOptions& options, Watch& watch) {
    settings.memory_budget = options.memory_budget;
    settings.stop = watch.connect(options).stop;
    return self.echo(program.circuit, observable, settings);
  };
  backend.def("echo", echo, WithoutGil());
}

}  // namespace coset::python
