// The inputs of the portability run. No statement draws two numbers, so they are the same with every compiler.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace coset::test {

struct PortableProblem {
  std::string name;
  Circuit circuit;
  PauliSum observable;
  PropagateOptions options;
};

/// Each grows large enough to be shared among threads and tiles.
std::vector<PortableProblem> propagation_problems();
PortableProblem gradient_problem();

/// `terms` strings on three of 40 qubits.
PauliSum seeded_sum(std::uint64_t seed, std::size_t terms);

/// `count` words whose bits outside `mask` are 0.
std::vector<std::uint64_t> seeded_words(std::uint64_t seed, std::size_t count, std::uint64_t mask);

}  // namespace coset::test
