// The ranks of the test program, which owns MPI as a user's program would.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <string>
#include <vector>

#include "simulation/support/engines.hpp"

namespace coset::test {

const Communicator& world();

/// The world of four, then in threes and the rest, then in twos. Each group works alone.
const std::vector<Communicator>& groups();

/// The text of rank 0 of the world.
std::string from_first_rank(std::string text);

/// Over the world, with no use of Coset.
std::uint64_t sum_over_world(std::uint64_t own);

/// The fastest engine, the portable one, and both with sizes that force many chunks and handed-back classes.
const std::vector<Engine>& rank_engines();

inline PropagateOptions on(const Communicator& ranks, PropagateOptions options, Exchange way = Exchange::automatic) {
  options.communicator = ranks;
  options.exchange = way;
  return options;
}

}  // namespace coset::test
