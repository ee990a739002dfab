#pragma once

#include <cstdint>
#include <functional>
#include <vector>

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

/// Runs the portable device-wide kernels on simulated teams of `Size`, in the place of detail::DeviceTeams.
template <class Space, int Size>
struct SimulatedTeams {
  static constexpr int size = Size;
  Space space;

  template <class Kernel>
  void run(const char* /*label*/, int teams, const Kernel& kernel) const {
    std::vector<std::uint64_t> scratch(Kernel::scratch_bytes / sizeof(std::uint64_t));
    for (int index = teams - 1; index >= 0; --index) {
      SimulatedTeam::run(Size, [&](const SimulatedTeam& team) { kernel(team, index, scratch.data()); });
    }
  }
};

}  // namespace coset::test
