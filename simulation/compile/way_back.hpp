#pragma once

#include <coset/simulation/compile/run_plan.hpp>

namespace coset::detail {

/// Sets the stages and the copy period of a gradient's plan.
///
/// The way back undoes each gate. Undoing noise magnifies what truncation and rounding left behind, so the sum is
/// copied wherever a qubit has taken more than a little of it, and before each channel that is strong or cannot be
/// undone.
void plan_way_back(const GateList& gates, bool tests_strings, CircuitPlan& plan);

}  // namespace coset::detail
