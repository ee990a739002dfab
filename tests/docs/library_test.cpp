// The manual's C++ that no example holds. check_snippets.py checks that the two agree.
#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/group_by.hpp>
#include <coset/algorithms/project.hpp>
#include <coset/core/kokkos_compat.hpp>
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/circuit_file.hpp>
#include <coset/io/pauli_sum_file.hpp>
#include <coset/simulation/fermion_gates.hpp>
#include <coset/simulation/fermion_sum.hpp>
#include <coset/simulation/gradient.hpp>
#include <coset/simulation/sum_algebra.hpp>
#include <coset/simulation/surrogate.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "../io/scratch_folder.hpp"

// sorting.md
struct Goldilocks {
  std::uint64_t stored;
};
template <>
struct coset::KeyTraits<Goldilocks> : coset::StoredBits<Goldilocks> {};
static_assert(coset::KeyTraits<Goldilocks>::bits == 64);

namespace coset::test {
namespace {

/// Works in a folder that holds the files that the manual names.
struct Manual {
  Manual() {
    std::filesystem::copy(COSET_DOCS_FILES, folder.path());
    std::filesystem::current_path(folder.path());
  }
  ~Manual() { std::filesystem::current_path(previous); }

  std::filesystem::path previous = std::filesystem::current_path();
  ScratchFolder folder;
  Kokkos::DefaultExecutionSpace space;
};

TEST_CASE("library.md") {
  coset::Circuit step(100);
  step.add("rx", {0}, {0.3}).add("rzz", {0, 1}, {0.2}).rotate(coset::PauliString("X0 Y3 Z7"), 0.1);
  const coset::PauliSum observable{{"X0", 1}, {"Z1 Z2", -0.5}};

  const auto result =
      coset::propagate(Kokkos::DefaultExecutionSpace(), step, observable, {.repeat = 10, .cutoff = 1e-4});
  std::cout << result.value << " +- " << result.uncertainty << " from " << result.terms << " terms\n";
  CHECK(result.steps.size() == 10);
  CHECK(result.steps.front().value == doctest::Approx(std::sin(0.3) * std::sin(0.2) - 0.5));
}

TEST_CASE_FIXTURE(Manual, "library.md: a surrogate") {
  const coset::Circuit circuit = coset::read_circuit("ansatz.qasm", {.parameters = {{"theta", 0}}});
  coset::Surrogate surrogate = coset::record(circuit, {{"Z0", 1}}, {.max_weight = 4});
  const auto [value, gradient] = surrogate.value_and_gradient(std::array{0.7});
  const coset::Replayed batch = surrogate.replay(space, std::array{0.1, 0.2, 0.3});
  CHECK(std::hypot(value - std::cos(0.7), gradient.at(0) + std::sin(0.7)) < 1e-15);
  CHECK(batch.values.at(2) == doctest::Approx(std::cos(0.3)));
  CHECK(surrogate.value_with_uncertainty(space, std::array{0.7}).uncertainty < 1e-15);
}

TEST_CASE_FIXTURE(Manual, "library.md: noise") {
  coset::Circuit circuit(4);
  circuit.add("x", {2}).add("cx", {2, 3});
  circuit.apply(coset::Channel::amplitude_damping(0.01), {3});
  circuit.add_noise({.channel = coset::Channel::depolarizing(1e-3, 2), .gates = {"cx"}});
  CHECK(propagate(space, circuit, {{"Z3", 1}}).value == doctest::Approx(0.01 - 0.99 * 0.999));
}

TEST_CASE_FIXTURE(Manual, "library.md: feed-forward") {
  coset::Circuit circuit(2);
  circuit.add("ry", {0}, {0.7});
  circuit.add_bits(1).measure(0, 0).add("x", {1}).only_if({{0, true}}).reset(0);
  CHECK(propagate(space, circuit, {{"Z0 Z1", 1}}).value == doctest::Approx(std::cos(0.7)));
}

TEST_CASE_FIXTURE(Manual, "library.md: a gradient") {
  coset::Circuit circuit(2);
  const coset::Expression theta = circuit.add_parameter("theta", 0.3);
  circuit.add("ry", {0}, {theta}).add("rzz", {0, 1}, {2 * theta}).add("rx", {1}, {0.5});

  const auto result = coset::differentiate(space, circuit, {{"X0", 1}}, {.cutoff = 1e-8});
  const std::vector<double>& by_angle = result.gradient;
  const std::vector<double>& by_parameter = result.parameter_gradient;
  circuit.set_parameter("theta", 0.25);
  CHECK(by_angle.size() == 3);
  REQUIRE(by_parameter.size() == 1);
  CHECK(by_parameter[0] == doctest::Approx(std::cos(0.3) * std::cos(0.6) - 2 * std::sin(0.3) * std::sin(0.6)));
}

TEST_CASE_FIXTURE(Manual, "library.md: sums") {
  const PauliSum hamiltonian{{"Z0", 2}};
  const PauliSum observable{{"X0", 1}};
  const std::complex<double> i(0, 1);
  const coset::PauliSum rate = (i * coset::commutator(space, hamiltonian, observable)).to_real();
  const coset::PauliSum square = coset::multiply(space, hamiltonian, hamiltonian).to_real();
  CHECK(rate == PauliSum{{"Y0", -4}});
  CHECK(square == PauliSum{{"I", 4}});
}

TEST_CASE("tables.md") {
  using Space = Kokkos::DefaultExecutionSpace;
  const Space space;
  const Kokkos::View<std::int32_t*> sensor("sensor", 5);
  const Kokkos::View<bool*> night("night", 5);
  const Kokkos::View<float*> kelvin("kelvin", 5);
  Kokkos::deep_copy(kelvin, 290.0F);
  const coset::Table<Space> readings(space, {{"sensor", sensor}, {"night", night}, {"kelvin", kelvin}});

  using enum coset::Statistic;
  coset::Workspace<Space> workspace;
  const auto groups = coset::group_by(space, readings, {"sensor", "night"}, {{count}, {mean, "kelvin"}}, workspace);
  const auto means = coset::project(space, groups, {"mean_1", "sensor"});
  const Kokkos::View<double*> values = means.column<double>("mean_1");
  REQUIRE(means.rows() == 1);
  CHECK(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values)(0) == 290);
}

TEST_CASE_FIXTURE(Manual, "library.md: files") {
  coset::Circuit circuit = coset::read_circuit("ansatz.qasm", {.parameters = {{"theta", 0.3}}});
  coset::PauliSum energy = coset::read_pauli_sum("h2.csv", {.qubit_order = coset::QubitOrder::right});
  CHECK(propagate(space, circuit, energy).value == doctest::Approx(0.4 * std::cos(0.3)));
}

TEST_CASE_FIXTURE(Manual, "library.md: fermions") {
  coset::Circuit circuit(4);
  coset::excite(circuit, {0, 1}, {2, 3}, 0.3);
  coset::FermionSum occupation;
  occupation.add({coset::creation(2), coset::annihilation(2)});
  const coset::PauliSum observable = coset::jordan_wigner(occupation).to_real();
  Circuit filled(4);
  filled.add("x", {0}).add("x", {1});
  CHECK(propagate(space, circuit, observable, {.prepare = filled}).value ==
        doctest::Approx(std::pow(std::sin(0.3), 2)));
}

TEST_CASE_FIXTURE(Manual, "library.md: an evolution") {
  coset::Evolution evolution = coset::parse_hamiltonian("Z0 Z1 + cos(2 t) X0");
  evolution.time = 1;
  evolution.jumps = coset::parse_jumps("sqrt(0.2) (X1 + 1j Y1) / 2");
  const auto [circuit, repeat] = coset::trotter_circuit(evolution, 2, 20);
  const auto result = coset::propagate(space, circuit, {{"Z1", 1}}, {.repeat = repeat, .state = "01"});
  const auto later = coset::propagate(space, circuit, result.sum, {.repeat = repeat, .state = "01"});
  CHECK(result.value == doctest::Approx(1 - 2 * std::exp(-0.2)));
  CHECK(later.value == doctest::Approx(1 - 2 * std::exp(-0.4)));
}

TEST_CASE_FIXTURE(Manual, "library.md: a checkpoint") {
  const Circuit circuit = read_circuit("circuit.qasm");
  const PauliSum observable{{"Z0", 1}};
  std::atomic<bool> flag_set_by_my_handler = true;
  const auto run = [&] {
    coset::CheckpointFile file("job.h5", {.every_seconds = 300, .resume = true, .stop = &flag_set_by_my_handler});
    const auto result = coset::propagate(space, circuit, observable, {.cutoff = 1e-7, .checkpoint = &file});
    return result.value;
  };
  CHECK_THROWS_AS(run(), RunInterrupted);
  CHECK(std::filesystem::exists("job.h5"));
  flag_set_by_my_handler = false;
  CHECK(run() == propagate(space, circuit, observable, {.cutoff = 1e-7}).value);
}

}  // namespace
}  // namespace coset::test
