// Cuts operations into windows, and turns them from gates on qubits into gates on the slots of stored rows. A qubit
// gets a slot once a gate can change it.
#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/terms/key_map.hpp>
#include <coset/simulation/window/key_layout.hpp>
#include <coset/simulation/window/window.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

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

  /// Notes that a term may have these bits of qubits.
  void reach(PackedPauli::Piece piece);
  /// Whether an operation reads any such bit. Most operations of a wide circuit do not, and this tells it quickly.
  bool is_within_reach(const Operation& operation) const;

  std::size_t most_gates_;
  GateGraph graph_;
  std::vector<Word> reading_bits_;          // by qubit and not by slot: a generator needs one of these to meet a term
  std::vector<std::size_t> reading_words_;  // those of it that are not zero
};

}  // namespace coset::detail
