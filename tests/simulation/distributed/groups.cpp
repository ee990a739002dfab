#include "groups.hpp"

#include <coset/simulation/mpi_communicator.hpp>

#include <cstdlib>

namespace coset::test {

const Communicator& world() {
  static const Communicator all = [] {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    static_cast<void>(std::atexit([] { MPI_Finalize(); }));
    return communicator_of(MPI_COMM_WORLD);
  }();
  return all;
}

const std::vector<Communicator>& groups() {
  static const std::vector<Communicator> all = [] {
    std::vector<Communicator> made{world()};
    for (const int size : {3, 2}) {
      MPI_Comm group = MPI_COMM_NULL;
      MPI_Comm_split(MPI_COMM_WORLD, world().rank() / size, 0, &group);
      made.push_back(communicator_of(group));
    }
    return made;
  }();
  return all;
}

std::string from_first_rank(std::string text) {
  text.resize(sum_over_world(world().rank() == 0 ? text.size() : 0));
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

std::uint64_t sum_over_world(std::uint64_t own) {
  world();
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

const std::vector<Engine>& rank_engines() {
  // Host threads would only take turns on the few cores that the ranks share.
  const auto pick = [](const detail::EngineOverrides& overrides) {
    const std::vector<Engine> engines = engines_with(overrides);
    return engines.back().name.starts_with("OpenMP") ? engines.front() : engines.back();
  };
  static const std::vector<Engine> engines{pick({}), pick({.portable = true}),
                                           pick({.room = 24, .chunk_bytes = 1 << 13}),
                                           pick({.portable = true, .room = 50, .chunk_bytes = 1 << 13})};
  return engines;
}

}  // namespace coset::test
