// Launches the portable device-wide kernels, which are written for teams of a size that is known when they are
// compiled.
#pragma once

#include <coset/algorithms/detail/tile.hpp>
#include <coset/core/launch.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail {

/// Runs a kernel on a SoloTeam. Its type names no execution space, so all host spaces share the compiled kernel.
template <class Kernel>
struct SoloTask {
  const Kernel& kernel;

  void operator()(int index) const {
    alignas(scratch_alignment) std::byte scratch[Kernel::scratch_bytes + 1];
    kernel(SoloTeam(), index, scratch);
  }
};

/// Runs kernels of the form
///
///   static constexpr std::size_t scratch_bytes;
///   template <class Team> void operator()(const Team& team, int index, void* scratch) const;
///
/// on the threads of a host space, each a team of its own.
template <class Space>
struct HostTeams {
  static constexpr int size = 1;
  Space space;

  template <class Kernel>
  void run(const char* label, int teams, const Kernel& kernel) const {
    run_host_tasks(space, label, teams, SoloTask<Kernel>{kernel});
  }
};

/// A SizedTeam whose rank the compiler cannot trace. Kokkos calls a kernel in a loop over the league, and all that
/// depends on the rank alone would be computed before that loop, in more registers than there are.
template <class Member, int Size>
struct LaunchedTeam : SizedTeam<Member, Size> {
  int rank;

  COSET_INLINE explicit LaunchedTeam(const Member& of) : SizedTeam<Member, Size>{of}, rank(of.team_rank()) {
#ifdef __CUDA_ARCH__
    asm volatile("" : "+r"(rank));
    __builtin_assume(rank >= 0 && rank < Size);
#endif
  }

  [[nodiscard]] COSET_INLINE int team_rank() const { return rank; }
};

/// Runs the same kernels on a GPU, with registers for `Resident` teams on one multiprocessor.
///
/// Scratch that the device does not grant at level 0 comes from level 1, except on CUDA, whose collectives need shared
/// memory.
template <class Space, int Size = 256, int Resident = 3>
struct DeviceTeams {
  static constexpr int size = Size;
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<Size, Resident>>;
  using Member = typename Policy::member_type;
  Space space;

  template <class Kernel>
  struct Launch {
    Kernel kernel;
    int level;

    KOKKOS_FUNCTION void operator()(const Member& member) const {
      constexpr std::size_t bytes = Kernel::scratch_bytes;
      const auto& scratch = is_cuda_team<Member> ? member.team_shmem() : member.team_scratch(level);
      kernel(LaunchedTeam<Member, Size>(member), member.league_rank(), scratch.get_shmem(bytes));
    }
  };

  template <class Kernel>
  void run(const char* label, int teams, const Kernel& kernel) const {
    const std::size_t bytes = Kernel::scratch_bytes;
    const int level = is_cuda_team<Member> || bytes <= static_cast<std::size_t>(Policy::scratch_size_max(0)) ? 0 : 1;
    Kokkos::parallel_for(label, Policy(space, teams, Size).set_scratch_size(level, Kokkos::PerTeam(bytes)),
                         Launch<Kernel>{kernel, level});
  }
};

template <class Space>
using TeamsOn = std::conditional_t<is_host_space<Space>, HostTeams<Space>, DeviceTeams<Space>>;

/// Gives a kernel a team that takes the portable forms on any back end.
template <class Kernel>
struct WithPortableCollectives {
  static constexpr std::size_t scratch_bytes = Kernel::scratch_bytes;
  Kernel kernel;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int index, void* scratch) const {
    kernel(PortableTeam<Team>{team}, index, scratch);
  }
};

/// Adds one to a counter in the team's scratch.
template <class Team>
COSET_INLINE void count_in_scratch(const Team& /*team*/, std::uint32_t* counter) {
  if constexpr (std::is_same_v<Team, SoloTeam> || std::is_same_v<Team, PortableTeam<SoloTeam>>) {
    ++*counter;
  } else {
    Kokkos::atomic_add(counter, std::uint32_t{1});
  }
}

/// Rows cut into chunks of whole tiles, one chunk for each team. The cuts do not depend on the number of host threads.
struct Chunks {
  std::size_t rows;
  std::size_t chunk_rows;
  int count;

  /// At least one chunk and at most `most`. A chunk must have fewer than 2^32 rows.
  Chunks(std::size_t all_rows, int team_size, int items, std::size_t most) : rows(all_rows) {
    const std::size_t tile = static_cast<std::size_t>(team_size) * items;
    const std::size_t least = team_size == 1 ? host_parallel_threshold : tile;
    chunk_rows = divide_up(greater(divide_up(rows, most), least), tile) * tile;
    count = static_cast<int>(greater<std::size_t>(divide_up(rows, chunk_rows), 1));
  }

  [[nodiscard]] COSET_INLINE std::size_t begin(int chunk) const { return chunk * chunk_rows; }
  [[nodiscard]] COSET_INLINE std::size_t end(int chunk) const { return lesser(begin(chunk + 1), rows); }
};

/// Calls `visit(key)` for this thread's share of a chunk, in no stated order.
template <class Team, class Key, class Visit>
COSET_INLINE void for_each_key(const Team& team, const Key* keys, const Chunks& chunks, int chunk, const Visit& visit) {
  constexpr int batch = sizeof(Key) <= 8 ? 8 : 1;  // loads in flight
  const std::size_t step = team.team_size();
  const std::size_t end = chunks.end(chunk);
  std::size_t row = chunks.begin(chunk) + team.team_rank();
  for (; row + (batch - 1) * step < end; row += batch * step) {
    Uninitialized<Key, batch> own;
    COSET_UNROLL
    for (int i = 0; i < batch; ++i) own.items[i] = keys[row + i * step];
    COSET_UNROLL
    for (int i = 0; i < batch; ++i) visit(own.items[i]);
  }
  for (; row < end; row += step) visit(keys[row]);
}

}  // namespace coset::detail
