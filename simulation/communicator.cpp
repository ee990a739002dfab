#include <coset/simulation/communicator.hpp>
#include <coset/simulation/distributed/ranks.hpp>

namespace coset {

Communicator Communicator::from_fortran_handle(int handle) {
  Communicator communicator;
  communicator.ranks_ = std::make_shared<const detail::Ranks>(detail::make_mpi_transport(handle));
  return communicator;
}

int Communicator::rank() const { return detail::Ranks::of(*this).rank(); }

int Communicator::size() const { return detail::Ranks::of(*this).size(); }

}  // namespace coset
