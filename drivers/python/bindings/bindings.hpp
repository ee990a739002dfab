// The private module `coset._core`. It passes the library's types through as they are; the package in ../coset has the
// checks, the conversions and the documentation, and _core.pyi lists what is here.
//
// Calls that take the `Backend` or touch HDF5 are made on one thread only; see _engine.py.
#pragma once

#include <coset/simulation/model/metered.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <utility>
#include <vector>

#include "common/backend.hpp"
#include "common/problem.hpp"

namespace coset::python {

namespace nb = nanobind;
using drivers::Backend;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using InputArray = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
using OutputArray = nb::ndarray<nb::numpy, T, nb::ndim<1>>;

/// A NumPy array that owns `items`. Needs the GIL.
template <class T>
OutputArray<T> to_array(std::vector<T> items) {
  auto kept = std::make_unique<std::vector<T>>(std::move(items));
  const nb::capsule owner(kept.get(), [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  std::vector<T>& owned = *kept.release();
  return OutputArray<T>(owned.data(), {owned.size()}, owner);
}

/// Returns what `read` does. Throws MemoryBudgetExceeded once what it has read takes more than `budget`.
template <class Read>
auto read_within(std::optional<std::uint64_t> budget, const std::string& source, const Read& read) {
  const detail::Meter meter(
      [&](std::uint64_t bytes) {
        if (budget && bytes > *budget + drivers::uncounted_input_bytes)
          throw drivers::too_large_for(*budget, "reading " + source);
      },
      /*counts_inputs=*/true);
  return read();
}

void bind_sums(nb::module_& module, nb::class_<Backend>& backend);
void bind_circuits(nb::module_& module);
void bind_echoes(nb::module_& module, nb::class_<Backend>& backend);
void bind_evolutions(nb::module_& module);
void bind_fermions(nb::module_& module);
void bind_ladders(nb::module_& module);
void bind_runs(nb::module_& module, nb::class_<Backend>& backend);
void bind_surrogates(nb::module_& module);
void bind_sweeps(nb::module_& module, nb::class_<Backend>& backend);

}  // namespace coset::python
