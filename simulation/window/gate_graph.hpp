#pragma once

#include <coset/simulation/compile/packed_pauli.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

inline constexpr std::size_t most_window_gates = 512;

/// Takes one more bit of a key into the set of the gates that the key meets. `column` holds those that read the bit. A
/// key meets a rotation if it has an odd number of such bits, and one of the `channels` if it has any.
COSET_INLINE Word add_column(Word met, Word column, Word channels) { return column ^ (met & ~(column & channels)); }

/// A set of the gates of one window.
struct GateSet {
  std::array<Word, most_window_gates / 64> words{};

  void insert(std::size_t gate) { words[gate / 64] |= Word{1} << gate % 64; }
  GateSet& operator|=(const GateSet& other) {
    for (std::size_t w = 0; w < words.size(); ++w) words[w] |= other.words[w];
    return *this;
  }
  bool empty() const { return words == GateSet{}.words; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t w = 0; w < words.size(); ++w) for_each_bit(words[w], [&](int bit) { visit(64 * w + bit); });
  }
};

/// The graph on the gates of a window in which an edge joins two that may change whether a key meets the other, and its
/// components. For two rotations, that means that their generators anticommute.
class GateGraph {
 public:
  struct Node {
    std::span<const Bit> bits;  ///< of a generator, or of all probes of a channel
    bool is_channel = false;
    bool is_always_active = false;  ///< all such gates are put in one component
    std::size_t cost = 1;           ///< what it adds to the size of its component
  };

  /// The gates that an edge would join to `node`.
  GateSet neighbours(const Node& node) const;

  /// Adds a gate, given what `neighbours` says of it.
  void add(const Node& node, GateSet neighbours);

  std::size_t size() const { return last_of_component_.size(); }

  /// The largest sum of the costs of a component's gates.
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
  std::vector<std::size_t> costs_;
  GateSet channels_;
  GateSet always_active_;
  std::size_t largest_component_ = 0;
};

}  // namespace coset::detail
