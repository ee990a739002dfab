#pragma once

#include <coset/simulation/algebra/kernels.hpp>

#include <vector>

namespace coset::detail {

/// AlgebraKernels::colour, for every space. It makes a copy of the graph.
std::vector<int> colour_greedily(const ConflictGraph& graph);

}  // namespace coset::detail
