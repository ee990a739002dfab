#include "backend.hpp"

#include <coset/algorithms/dispatch/device_runtime.hpp>
#include <coset/core/spaces.hpp>
#include <coset/core/wording.hpp>
#include <coset/simulation/sparse_matrix.hpp>

#include <cctype>
#include <stdexcept>
#include <utility>

#include "problem.hpp"

namespace coset::drivers {
namespace {

#ifdef COSET_DETAIL_HAS_DEVICE
using Gpu = Kokkos::DefaultExecutionSpace;

/// Kokkos's name for the GPU's execution space, in lower case: "cuda" or "hip", for example.
std::string gpu_backend() {
  std::string name = Gpu::name();
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}
#endif

/// A Kokkos for a GPU starts it whichever back end is used, and aborts if there is none.
void require_gpu_if_built() {
#ifdef COSET_DETAIL_HAS_DEVICE
  if (const auto cause = detail::DeviceRuntime<Gpu>::why_missing()) {
    const std::string kind = gpu_backend() == "cuda" ? "CUDA" : Gpu::name();
    throw std::runtime_error("a build with " + kind + " needs a GPU for every back end, and none can be used (" +
                             *cause + "); run it where there is one, or build without " + kind);
  }
#endif
}

template <class Work>
auto on_space(const std::string& name, const Work& work) {
#ifdef COSET_DETAIL_HAS_DEVICE
  if (name == gpu_backend()) return work(Gpu());
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (name == "openmp") return work(Kokkos::OpenMP());
#endif
#ifdef KOKKOS_ENABLE_SERIAL
  if (name == "serial") return work(Kokkos::Serial());
#endif
  throw std::invalid_argument("this build has no back end '" + name + "'");
}

}  // namespace

std::vector<std::string> built_backends() {
  return {
#ifdef COSET_DETAIL_HAS_DEVICE
      gpu_backend(),
#endif
#ifdef KOKKOS_ENABLE_OPENMP
      "openmp",
#endif
#ifdef KOKKOS_ENABLE_SERIAL
      "serial",
#endif
  };
}

Backend::Backend(std::string name, int threads) : name_(std::move(name)), owns_kokkos_(!Kokkos::is_initialized()) {
  require_gpu_if_built();
  if (owns_kokkos_) detail::initialize_kokkos(name_ == "serial" ? 1 : threads);
}

Backend::~Backend() {
  if (owns_kokkos_) Kokkos::finalize();
}

int Backend::threads() const { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string Backend::description() const {
  if (name_ != "openmp") return name_;
  return name_ + ", " + detail::counted(threads(), "thread");
}

PropagateResult Backend::propagate(const Circuit& circuit, const PauliSum& observable,
                                   const PropagateOptions& options) const {
  return on_space(name_, [&](const auto& space) { return coset::propagate(space, circuit, observable, options); });
}

std::vector<std::vector<StepReport>> Backend::expectation_values(const Circuit& circuit,
                                                                 const std::vector<PauliSum>& observables,
                                                                 const PropagateOptions& options) const {
  return on_space(name_,
                  [&](const auto& space) { return coset::expectation_values(space, circuit, observables, options); });
}

GradientResult Backend::differentiate(const Circuit& circuit, const PauliSum& observable,
                                      const PropagateOptions& options) const {
  return on_space(name_, [&](const auto& space) { return coset::differentiate(space, circuit, observable, options); });
}

std::vector<std::vector<StepReport>> Backend::sweep(const Circuit& circuit, const std::vector<PauliSum>& observables,
                                                    const SweepPoints& points, const PropagateOptions& options) const {
  return on_space(name_, [&](const auto& space) { return coset::sweep(space, circuit, observables, points, options); });
}

EchoResult Backend::echo(const Circuit& circuit, const PauliSum& observable, const EchoOptions& options) const {
  return on_space(name_, [&](const auto& space) { return coset::echo(space, circuit, observable, options); });
}

Replayed Backend::replay(Surrogate& surrogate, std::span<const double> sets, bool with_gradients) const {
  return on_space(name_, [&](const auto& space) { return surrogate.replay(space, sets, with_gradients); });
}

Overlap Backend::value_with_uncertainty(Surrogate& surrogate, std::span<const double> values) const {
  return on_space(name_, [&](const auto& space) { return surrogate.value_with_uncertainty(space, values); });
}

std::vector<PauliSum> Backend::commuting_groups(const PauliSum& sum, Commutation commutation) const {
  return on_space(name_, [&](const auto& space) { return coset::commuting_groups(space, sum, commutation); });
}

PauliSum Backend::in_group_order(const PauliSum& sum, std::optional<std::uint64_t> memory_budget,
                                 const std::string& source) const {
  const auto find_groups = [&](const auto& space) {
    if (!memory_budget) return coset::commuting_groups(space, sum, Commutation::general);
    try {
      return coset::commuting_groups(space, sum, Commutation::general, *memory_budget + uncounted_input_bytes);
    } catch (const std::length_error&) {
      throw too_large_for(*memory_budget, "grouping the terms of " + source);
    }
  };
  PauliSum ordered;
  for (const PauliSum& group : on_space(name_, find_groups)) {
    for (std::size_t term = 0; term < group.size(); ++term) ordered.add(group.string(term), group.coefficient(term));
  }
  return ordered;
}

PauliSum Backend::merge_terms(const PauliSum& sum) const {
  return on_space(name_, [&](const auto& space) { return coset::merge_terms(space, sum); });
}

ComplexPauliSum Backend::merge_terms(const ComplexPauliSum& sum) const {
  return on_space(name_, [&](const auto& space) { return coset::merge_terms(space, sum); });
}

ComplexPauliSum Backend::multiply(const ComplexPauliSum& left, const ComplexPauliSum& right) const {
  return on_space(name_, [&](const auto& space) { return coset::multiply(space, left, right); });
}

ComplexPauliSum Backend::commutator(const ComplexPauliSum& left, const ComplexPauliSum& right) const {
  return on_space(name_, [&](const auto& space) { return coset::commutator(space, left, right); });
}

double Backend::overlap(const PauliSum& left, const PauliSum& right) const {
  return on_space(name_, [&](const auto& space) { return coset::overlap(space, left, right); });
}

std::complex<double> Backend::overlap(const ComplexPauliSum& left, const ComplexPauliSum& right) const {
  return on_space(name_, [&](const auto& space) { return coset::overlap(space, left, right); });
}

SumNorms Backend::norms(const ComplexPauliSum& sum) const {
  return on_space(name_, [&](const auto& space) { return coset::norms(space, sum); });
}

SumNorms Backend::norms(const PauliSum& sum) const {
  return on_space(name_, [&](const auto& space) { return coset::norms(space, sum); });
}

void Backend::with_matrix(const ComplexPauliSum& sum, std::size_t qubits,
                          const std::function<void(const HostMatrix&)>& use) const {
  on_space(name_, [&](const auto& space) {
    const auto matrix = to_sparse_matrix(space, sum, qubits);
    const auto starts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), matrix.graph.row_map);
    const auto columns = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), matrix.graph.entries);
    const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), matrix.values);
    // Kokkos gives its complex numbers the layout of the standard ones.
    use({{starts.data(), starts.size()},
         {columns.data(), columns.size()},
         {reinterpret_cast<const std::complex<double>*>(values.data()), values.size()}});
  });
}

}  // namespace coset::drivers
