#pragma once

#include <functional>

namespace coset::test {

/// A team of any size on one host thread, so that the portable collectives meet GPU-sized teams on every machine.
///
/// Its threads are coroutines that take turns from barrier to barrier, in a new random order each time. A missing
/// barrier therefore gives wrong results.
class SimulatedTeam {
 public:
  /// Calls `body` once for each thread. Throws std::logic_error if some threads end while others wait at a barrier.
  static void run(int team_size, const std::function<void(const SimulatedTeam&)>& body);

#ifdef __CUDA_ARCH__  // nvcc compiles the collectives for the device whatever their team. These are never called.
  __host__ __device__ int team_rank() const { return rank_; }
  __host__ __device__ int team_size() const { return size_; }
  __host__ __device__ void team_barrier() const {}
#else
  [[nodiscard]] int team_rank() const { return rank_; }
  [[nodiscard]] int team_size() const { return size_; }
  void team_barrier() const;
#endif

 private:
  SimulatedTeam(int rank, int size) : rank_(rank), size_(size) {}

  int rank_;
  int size_;
};

}  // namespace coset::test
