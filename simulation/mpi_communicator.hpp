// The only header of Coset that needs MPI's.
#pragma once

#include <coset/simulation/communicator.hpp>

#include <mpi.h>

namespace coset {

/// See Communicator::from_fortran_handle.
inline Communicator communicator_of(MPI_Comm communicator) {
  return Communicator::from_fortran_handle(static_cast<int>(MPI_Comm_c2f(communicator)));
}

}  // namespace coset
