// How the command and the Python package show a value to people.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <limits>
#include <string>

namespace coset::drivers {

/// A value with only the digits that its uncertainty supports, such as "0.16 +- 0.11".
///
/// The uncertainty gets two digits, and the value ends at the same place. The uncertainty is rounded up, far enough
/// that the printed interval covers the given one. If it is NaN, the text is the value alone, with twelve places or,
/// for a very large or small one, nine digits. No value gets more than those.
std::string value_text(double value, double uncertainty = std::numeric_limits<double>::quiet_NaN());

/// "none", "bound", "estimate" or "range", as tables, JSON and Python have it.
std::string kind_name(UncertaintyKind kind);

}  // namespace coset::drivers
