#pragma once

#include <coset/simulation/propagate.hpp>

namespace coset::detail {

/// Throws std::invalid_argument if the arguments of coset::propagate do not fit together.
void check_run(const Circuit& circuit, std::span<const PauliSum> observables, const PropagateOptions& options);

/// The same, for what `differentiate` refuses besides.
void check_gradient_options(const PropagateOptions& options);

}  // namespace coset::detail
