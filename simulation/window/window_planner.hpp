#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/window/key_layout.hpp>
#include <coset/simulation/window/window.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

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

  /// The window that `operations` begin with, for keys within `support`. Gives slots to the qubits that it reaches.
  /// The first of them has the position `first_position` in its segment.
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

  std::size_t most_gates_;
  GateGraph graph_;
};

}  // namespace coset::detail
