#pragma once

#include <coset/simulation/engine/row.hpp>

#include <cstdint>

namespace coset::detail {

/// Memory for rows on their way between kernels and MPI. It only grows. Where MPI cannot reach the memory of the
/// kernels, it has a second part in pinned host memory.
class Parcel {
 public:
  Parcel() = default;
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;
  virtual ~Parcel() = default;

  /// Gives it this length, and loses what it held. Returns where kernels find it. Throws BudgetReached.
  virtual Word* resize(std::uint64_t words) = 0;

  /// Where MPI reads or writes it.
  virtual Word* for_mpi() = 0;

  /// Makes what kernels have written visible to MPI.
  virtual void seal() = 0;

  /// Makes what MPI has written visible to kernels, and returns where they find it.
  virtual const Word* unseal() = 0;
};

}  // namespace coset::detail
