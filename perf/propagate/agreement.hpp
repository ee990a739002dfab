#pragma once

#include <coset/simulation/propagate.hpp>

#include <cmath>
#include <stdexcept>
#include <string>

namespace coset::perf {

/// Throws unless both give the same terms and value. A peer that rounds differently may keep or drop a few terms that
/// lie at the cutoff.
inline void check_agreement(const std::string& name, const StepReport& ours, const StepReport& peer) {
  const auto terms = static_cast<double>(ours.terms);
  if (std::abs(static_cast<double>(peer.terms) - terms) <= 1e-5 * terms && std::abs(peer.value - ours.value) <= 1e-8) {
    return;
  }
  const auto describe = [](const StepReport& report) {
    return std::to_string(report.terms) + " terms and the value " + std::to_string(report.value);
  };
  throw std::runtime_error(name + ": Coset gives " + describe(ours) + ", but its peer gives " + describe(peer));
}

}  // namespace coset::perf
