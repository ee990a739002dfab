#pragma once

#include <memory>

namespace coset {

namespace detail {
class Ranks;
}

/// The processes that share a run. docs/clusters.md says how they do. mpi_communicator.hpp makes one from an MPI_Comm.
///
/// Coset neither starts nor ends MPI. It calls MPI from the calling thread alone, on a duplicate of the communicator
/// that it makes at first use, so its messages never meet the program's. Copies share that duplicate.
class Communicator {
 public:
  /// This process alone. It needs no MPI.
  Communicator() = default;

  /// The ranks of a communicator, given as MPI_Comm_c2f or mpi4py's `py2f` returns it. It must not be freed before its
  /// first use. Throws std::invalid_argument for a null communicator or an intercommunicator, and std::runtime_error
  /// if MPI is not running or Coset was built without it.
  static Communicator from_fortran_handle(int handle);

  int rank() const;
  int size() const;

 private:
  friend detail::Ranks;

  std::shared_ptr<const detail::Ranks> ranks_;
};

}  // namespace coset
