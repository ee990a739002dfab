#pragma once

#include <coset/simulation/propagate.hpp>

#include <optional>

#include "brickwork.hpp"

namespace coset::perf {

/// The value, terms and seconds of paulistrings-rs on `threads` threads, or nothing if it is not installed for the
/// `python3` on the PATH. Starting Python and building the circuit are not timed.
std::optional<StepReport> propagate_with_paulistrings(const Brickwork& brickwork, int threads);

}  // namespace coset::perf
