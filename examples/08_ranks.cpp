// Shares one sum among the ranks of a program that starts and stops MPI and Kokkos itself.
//
//   mpirun -n 2 08_ranks
#include <Kokkos_Core.hpp>
#include <coset/simulation/mpi_communicator.hpp>
#include <coset/simulation/propagate.hpp>

#include <iostream>

/// Returns whether the ranks together give the very bits that each gives alone.
bool run_on_all_ranks(const Kokkos::DefaultExecutionSpace& space) {
  constexpr coset::Qubit qubits = 40;
  coset::Circuit circuit(qubits);
  for (int layer = 0; layer < 6; ++layer) {
    for (coset::Qubit q = 0; q < qubits; ++q) circuit.add("rx", {q}, {0.3}).add("rz", {q}, {0.4});
    for (coset::Qubit q = 0; q + 1 < qubits; ++q) circuit.add("rzz", {q, q + 1}, {0.5});
  }
  const coset::PauliSum observable{{"Z20", 1}};

  const auto result = coset::propagate(space, circuit, observable,
                                       {.cutoff = 1e-7, .communicator = coset::communicator_of(MPI_COMM_WORLD)});
  const auto alone = coset::propagate(space, circuit, observable, {.cutoff = 1e-7});

  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    std::cout << "<Z20> = " << result.value << " +- " << result.uncertainty << " from " << result.terms << " terms\n";
  return result.value == alone.value && result.terms == alone.terms;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  const bool right = run_on_all_ranks(Kokkos::DefaultExecutionSpace());
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
}
