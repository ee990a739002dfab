// The parts of a rotation that differ under the guided rule. Each entry of the bin then has a Guide.
#pragma once

#include <coset/simulation/store/host/bin_arrays.hpp>
#include <coset/simulation/store/host/bin_program.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// What turning some entries has done to a bin.
struct GuidedOutcome {
  Dropped dropped = {};
  std::size_t deaths = 0;  ///< less the entries that came back to life, modulo 2^64
  std::size_t births = 0;
};

/// Gives entries [first, end) the guides of their keys.
void find_guides(BinArrays& arrays, const BinProgram& program, std::size_t first, std::size_t end);

/// Turns and cuts pairs of partners. `turn` is as the first of each pair sees it, mirrored if `mirrors`.
GuidedOutcome turn_guided_pairs(BinArrays& arrays, const BinProgram& program, std::size_t gate, EntryPairs pairs,
                                bool mirrors);

/// Turns and cuts entries that have no partner. Lists those that give birth in `parents`, and in `passed` what they
/// pass on unless they see the turn mirrored.
GuidedOutcome turn_guided_lone(BinArrays& arrays, const BinProgram& program, std::size_t gate, EntrySet lone,
                               std::uint32_t* parents, double* passed);

/// Gives entries [first, end) their guides. Each was born of the entry at its place in `parents`.
void inherit_guides(BinArrays& arrays, const BinProgram& program, std::size_t gate, const std::uint32_t* parents,
                    std::size_t first, std::size_t end);

}  // namespace coset::detail
