#pragma once

#include <coset/simulation/plan/packed_pauli.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

inline constexpr std::size_t most_window_gates = 512;

/// A set of the gates of one window.
struct GateSet {
  std::array<Word, most_window_gates / 64> words{};

  void insert(std::size_t gate) { words[gate / 64] |= Word{1} << gate % 64; }
  bool empty() const { return words == GateSet{}.words; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t w = 0; w < words.size(); ++w) for_each_bit(words[w], [&](int bit) { visit(64 * w + bit); });
  }
};

/// The graph on the gates of a window in which an edge joins generators that anticommute, and its components.
class GateGraph {
 public:
  /// The gates whose generators anticommute with the string that has these bits.
  GateSet anticommuting(std::span<const Bit> bits) const;

  /// Adds a gate, given its bits and what `anticommuting` says of them.
  void add(std::span<const Bit> bits, const GateSet& neighbours);

  std::size_t size() const { return last_of_component_.size(); }

  std::size_t largest_component() const { return largest_component_; }

  /// The last gate of the component that `gate` is in.
  std::size_t component(std::size_t gate) const { return last_of_component_[gate]; }
  const GateSet& members(std::size_t component) const { return members_[component]; }

  void clear();

 private:
  std::vector<GateSet> gates_with_bit_;
  std::vector<Bit> used_bits_;
  std::vector<std::size_t> last_of_component_;
  std::vector<GateSet> members_;
  std::size_t largest_component_ = 0;
};

}  // namespace coset::detail
