// Calculates with sums: a commutator, commuting groups, a square and a sparse matrix.
#include <KokkosBlas1_dot.hpp>
#include <Kokkos_Core.hpp>
#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/sparse_matrix.hpp>
#include <coset/simulation/sum_algebra.hpp>

#include <cmath>
#include <complex>
#include <exception>
#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  using Space = Kokkos::DefaultExecutionSpace;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space space;

  // An Ising chain in a transverse field.
  constexpr coset::Qubit qubits = 10;
  coset::PauliSum bonds;
  coset::PauliSum field;
  for (coset::Qubit q = 0; q < qubits; ++q) {
    field.add(coset::PauliString({{q, coset::Pauli::X}}));
    if (q > 0) bonds.add(coset::PauliString({{q - 1, coset::Pauli::Z}, {q, coset::Pauli::Z}}));
  }
  const coset::PauliSum hamiltonian = bonds - 0.5 * field;
  std::cout << coset::commuting_groups(space, hamiltonian).size() << " commuting groups\n";

  // The rate of change of X4 is i[H, X4], which is real again.
  const std::complex<double> i(0, 1);
  const coset::PauliSum rate = (i * coset::commutator(space, hamiltonian, coset::PauliSum{{"X4", 1}})).to_real();
  for (std::size_t term = 0; term < rate.size(); ++term) {
    std::cout << rate.coefficient(term) << ' ' << coset::to_string(rate.string(term)) << '\n';
  }

  // The mean of H^2 in the state |+...+>, by one spmv.
  constexpr std::size_t size = std::size_t{1} << qubits;
  const coset::Amplitudes<Space> state("state", size);
  const coset::Amplitudes<Space> image("image", size);
  Kokkos::deep_copy(state, Kokkos::complex<double>(1 / std::sqrt(size)));
  coset::apply_matrix(space, coset::to_sparse_matrix(space, hamiltonian, qubits), state, image);
  const double by_matrix = KokkosBlas::dot(image, image).real();

  // The same from the square itself: in that state, strings of X alone count 1 and all others 0.
  const coset::PauliSum square = coset::multiply(space, hamiltonian, hamiltonian).to_real();
  double by_algebra = 0;
  for (std::size_t term = 0; term < square.size(); ++term) {
    const bool is_all_x = coset::to_string(square.string(term)).find_first_of("YZ") == std::string::npos;
    if (is_all_x) by_algebra += square.coefficient(term);
  }
  std::cout << "<H^2> = " << by_matrix << " by the matrix, and " << by_algebra << " by " << square.size() << " terms\n";
  return std::abs(by_matrix - by_algebra) < 1e-10 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
