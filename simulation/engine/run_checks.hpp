#pragma once

#include <coset/simulation/propagate.hpp>

namespace coset::detail {

/// Throws std::invalid_argument if the arguments of coset::propagate do not fit together.
void check_run(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options);

}  // namespace coset::detail
