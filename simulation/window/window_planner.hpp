// Cuts operations into windows, and turns them from gates on qubits into gates on the slots of stored rows. A qubit
// gets a slot once a gate can change it.
#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/compile/packed_pauli.hpp>
#include <coset/simulation/terms/key_map.hpp>
#include <coset/simulation/window/window.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// Which slot of a key stands for which qubit. A qubit gets a slot when the sum may first reach it, so keys are as wide
/// as the sum and not as the circuit.
class KeyLayout {
 public:
  static int words_for(std::size_t slots) {
    return static_cast<int>(std::max<std::size_t>(1, divide_up<std::size_t>(slots, 32)));
  }

  /// Returns where a key holds a bit of a qubit, and gives the qubit a slot if it has none.
  Bit place(Bit bit) {
    const Qubit qubit = bit / 2;
    if (qubit >= slot_of_qubit_.size()) slot_of_qubit_.resize(qubit + 1, no_slot);
    if (slot_of_qubit_[qubit] == no_slot) {
      slot_of_qubit_[qubit] = static_cast<Qubit>(qubit_of_slot_.size());
      qubit_of_slot_.push_back(qubit);
    }
    return 2 * slot_of_qubit_[qubit] + bit % 2;
  }

  /// Returns the same, or nothing if the qubit has no slot.
  std::optional<Bit> find(Bit bit) const {
    if (bit / 2 >= slot_of_qubit_.size() || slot_of_qubit_[bit / 2] == no_slot) return std::nullopt;
    return 2 * slot_of_qubit_[bit / 2] + bit % 2;
  }

  /// Whether `key` has a bit of a qubit set. The key may be older and narrower than this layout.
  bool has(std::span<const Word> key, Bit bit) const {
    const std::optional<Bit> at = find(bit);
    return at && *at / 64 < key.size() && (key[*at / 64] >> *at % 64 & 1) != 0;
  }

  /// Calls `visit` with each bit that is set in `key`, as a bit of its qubit.
  template <class Visit>
  void for_each_bit_of(std::span<const Word> key, Visit&& visit) const {
    for (std::size_t w = 0; w < key.size(); ++w) {
      for_each_bit(key[w], [&](int bit) {
        if (const std::size_t slot = 32 * w + bit / 2; slot < qubit_of_slot_.size())
          visit(Bit{2 * qubit_of_slot_[slot] + bit % 2});
      });
    }
  }

  std::span<const Qubit> qubit_of_slot() const { return qubit_of_slot_; }
  int key_words() const { return words_for(qubit_of_slot_.size()); }

 private:
  static constexpr Qubit no_slot = ~Qubit{0};

  std::vector<Qubit> slot_of_qubit_;
  std::vector<Qubit> qubit_of_slot_;
};

/// Appends an operation to a window.
void place(const Operation& operation, std::size_t position, KeyLayout& layout, Window& window);

/// Whether a segment is known to leave all keys within `support` alone.
bool is_out_of_reach(const Segment& segment, std::span<const Word> support, const KeyLayout& layout);

/// Returns the Clifford of a segment for keys within `support`, or nothing if it leaves them alone. Gives slots to the
/// qubits that it reaches.
std::optional<KeyMap> plan_key_map(const Segment& segment, std::span<const Word> support, KeyLayout& layout);

/// Cuts operations into windows, one at a time as the sum spreads.
///
/// A longer window saves passes but has larger components, and so larger classes. The planner takes a pass whose
/// largest component has n gates to cost 1 + (n / component_scale)^2, and picks the end that gets furthest for its
/// cost.
class WindowPlanner {
 public:
  struct Cut {
    Window window;     ///< without the operations that cannot meet any term
    std::size_t used;  ///< the number of operations that it stands for
  };

  explicit WindowPlanner(std::size_t most_gates) : most_gates_(most_gates) {}

  /// Cuts the first window from `operations`, for keys within `support`, and gives slots to the qubits that it reaches.
  /// The first operation has the position `first_position` in its segment.
  Cut next(std::span<const Operation> operations, std::size_t first_position, std::span<const Word> support,
           KeyLayout& layout, double component_scale);

 private:
  /// A place to end a window: just before a gate that would enlarge its largest component, or as late as it can.
  struct End {
    std::size_t used;
    std::size_t reaching;
    std::size_t gates;
    double cost;
  };
  struct Scan {
    std::vector<std::size_t> reaching;  // the positions of the operations that can meet a term
    std::vector<End> ends;

    const End& best() const;
  };

  Scan scan(std::span<const Operation> operations, std::span<const Word> support, const KeyLayout& layout,
            double component_scale);

  /// Notes that a term may have this bit of a qubit.
  void reach(Bit bit);
  /// Whether an operation reads any such bit. Most operations of a wide circuit do not, and this tells it quickly.
  bool is_within_reach(const Operation& operation) const;

  std::size_t most_gates_;
  GateGraph graph_;
  std::vector<Word> reading_bits_;          // by qubit and not by slot: a generator needs one of these to meet a term
  std::vector<std::size_t> reading_words_;  // those of it that are not zero
};

}  // namespace coset::detail
