#pragma once

#include <coset/io/stim/listing.hpp>

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

namespace coset::detail::stim {

/// The results that matter, by their numbers from 0: those that control a gate, and those that are part of a wanted
/// parity. Each has the positions of its parities, once for each time that they name it.
using ResultUses = std::unordered_map<std::size_t, std::vector<std::size_t>>;

/// `wanted` has names such as "D3" and "L0". Throws InputError if the circuit lacks one.
ResultUses find_result_uses(const Listing& listing, const std::vector<std::string>& wanted, const SourceText& source);

}  // namespace coset::detail::stim
