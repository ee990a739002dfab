// All that Coset asks of MPI. mpi_transport.cpp implements it, and no_mpi.cpp stands in where there is none.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace coset::detail {

/// Messages of 64-bit words among some processes. Every process must make the same calls in the same order.
class Transport {
 public:
  using Words = std::span<std::uint64_t>;
  using ConstWords = std::span<const std::uint64_t>;

  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// A number that only processes on the same machine share.
  virtual std::uint64_t machine() const = 0;

  /// Whether `start_transfer` may be given addresses on a GPU.
  virtual bool reaches_device_memory() const = 0;

  /// Replaces each word by its sum over all ranks, modulo 2^64.
  virtual void add(Words words) = 0;
  /// Replaces each word by its minimum over all ranks. Requires words under 2^63.
  virtual void keep_least(Words words) = 0;
  virtual void broadcast(int from, Words words) = 0;
  virtual void gather(ConstWords own, Words all) = 0;
  /// Sends the r-th of `size()` equal parts to rank r.
  virtual void transpose(ConstWords sent, Words received) = 0;

  /// Starts sending `sent_words[r]` words to each rank r, and receiving `received_words[r]`. The parts lie in the order
  /// of the ranks, and may have any length. One transfer can be under way at a time.
  virtual void start_transfer(const std::uint64_t* sent, ConstWords sent_words, std::uint64_t* received,
                              ConstWords received_words) = 0;
  virtual void finish_transfer() = 0;
};

/// See Communicator::from_fortran_handle.
std::unique_ptr<Transport> make_mpi_transport(int fortran_handle);

/// Whether this build has MPI.
bool has_mpi();

/// Initializes MPI for one of Coset's own programs, and returns the Fortran handle of MPI_COMM_WORLD.
int start_mpi();
void end_mpi();

}  // namespace coset::detail
