#include <coset/simulation/comm/transport.hpp>

#include <stdexcept>

namespace coset::detail {
namespace {

[[noreturn]] void refuse_without_mpi() {
  throw std::runtime_error("Coset was built without MPI; to run on many ranks, build it with -DCOSET_ENABLE_MPI=ON");
}

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(int /*fortran_handle*/) { refuse_without_mpi(); }

bool has_mpi() { return false; }

int start_mpi() { refuse_without_mpi(); }

void end_mpi() {}

}  // namespace coset::detail
