#include <coset/core/free_memory.hpp>
#include <coset/io/input_error.hpp>
#include <coset/version.hpp>

#include <exception>
#include <stdexcept>

#include "bindings.hpp"
#include "common/environment.hpp"

namespace coset::python {
namespace {

template <class... Arguments>
void raise_own(const char* name, const Arguments&... arguments) {
  const nb::object type = nb::module_::import_("coset._errors").attr(name);
  PyErr_SetObject(type.ptr(), type(arguments...).ptr());
}

/// nanobind translates the other standard exceptions.
void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    const nb::object text = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
    raise_own("InputError", text, error.line(), error.column());
  } catch (const MemoryBudgetExceeded& error) {
    raise_own("MemoryBudgetExceeded", error.what(), error.suggested_cutoff(), error.steps());
  } catch (const std::length_error& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  }
}

constexpr detail::Spelling keyword_spelling = {
    .option = [](const std::string& name, const std::string& value) { return name + "='" + value + "'"; },
    .input = [](const std::string& name) { return "parameters={'" + name + "': VALUE}"; }};

}  // namespace
}  // namespace coset::python

NB_MODULE(_core, module) {
  namespace python = coset::python;
  nanobind::set_leak_warnings(false);  // Python need not free what a daemon thread holds at exit
  nanobind::register_exception_translator(python::translate_exception);
  coset::detail::spelling = python::keyword_spelling;
  module.attr("version") = COSET_VERSION;
  module.def("built_backends", coset::drivers::built_backends);
  module.def("free_host_bytes", [] { return coset::detail::free_host_bytes(); });
  module.def("launched_tasks", [] { return coset::drivers::Launch().tasks; });
  module.def("parse_size", coset::drivers::parse_size);
  module.def("keep_forever", [](nanobind::handle value) { value.inc_ref(); });

  nanobind::class_<python::Backend> backend(module, "Backend");
  backend.def(nanobind::init<std::string, int>())
      .def("select", &python::Backend::select)
      .def("threads", &python::Backend::threads)
      .def("end", [](nanobind::pointer_and_handle<python::Backend> self) { nanobind::inst_destruct(self.h); });
  python::bind_sums(module, backend);
  python::bind_circuits(module);
  python::bind_evolutions(module);
  python::bind_fermions(module);
  python::bind_runs(module, backend);
  python::bind_ladders(module);
  python::bind_echoes(module, backend);
  python::bind_surrogates(module);
  python::bind_sweeps(module, backend);
}
