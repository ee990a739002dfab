// Puts the rules of a noise model on circuits.
#pragma once

#include <coset/io/circuits/program.hpp>
#include <coset/io/noise_model.hpp>

#include <span>
#include <string>
#include <vector>

namespace coset::detail {

/// Adds each rule to each circuit. A gate that a rule names must be known to at least one of them.
///
/// Throws InputError, naming the rule, if it does not fit a circuit.
void add_noise_rules(const NoiseModel& model, std::span<Program> programs);

/// A message for each rule that is for no gate of any of the programs, and each opaque gate that none declares.
///
/// Throws InputError if such a part of the model may have been meant for a gate that is left as it is.
std::vector<std::string> unused_noise(const NoiseModel& model, std::span<const Program> programs);

}  // namespace coset::detail
