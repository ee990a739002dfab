#pragma once

#include <coset/io/input_error.hpp>
#include <coset/simulation/channel.hpp>
#include <coset/simulation/noise_rule.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace coset {

/// The content of a noise file. `read_circuit` takes all of it; for any other circuit, hand each rule to
/// Circuit::add_noise.
struct NoiseModel {
  std::string source = {};            ///< what errors call it
  std::vector<NoiseRule> rules = {};  ///< errors count them from 1
  /// What each gate of these names does where an OpenQASM file declares it `opaque`.
  std::map<std::string, Channel, std::less<>> opaque_gates = {};
};

/// Reads a noise model in JSON. docs/noise_models.md gives the format.
///
/// Throws InputError, with the line and column if the JSON is malformed, and with the rule or gate otherwise.
NoiseModel read_noise_model(const std::filesystem::path& file);

/// The same for a text. Errors call it "<text>".
NoiseModel parse_noise_model(std::string_view text);

}  // namespace coset
