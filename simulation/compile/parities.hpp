// Finds the ways to split a sum whose parts stay apart for longest.
//
// A Pauli string Q splits a sum into the terms that commute with it and those that do not. No rotation that commutes
// with Q moves a term from one part to the other, so until another one comes, each part can go on alone.
#pragma once

#include <coset/simulation/compile/mirror.hpp>

#include <cstddef>
#include <limits>
#include <vector>

namespace coset::detail {

/// A string that commutes with the rotations from `first` up to `end`, and not with the one there. The rotations of
/// Mirror::half are counted first, and those of the kick follow.
struct Parity {
  static constexpr std::size_t endless = std::numeric_limits<std::size_t>::max();

  PackedPauli string;
  std::size_t first = 0;
  std::size_t end = endless;
};

/// Returns the parities that begin within Mirror::half or at its end, by rising `first`.
///
/// Before each rotation, those that have begun and not ended tell any two strings on these qubits apart. Those that
/// last beyond some later rotation make up, by their products, every string that commutes with all rotations up to it.
std::vector<Parity> find_parities(const Mirror& mirror, std::size_t qubits);

}  // namespace coset::detail
