#pragma once

#include <coset/simulation/compile/mean_field.hpp>
#include <coset/simulation/compile/run_plan.hpp>
#include <coset/simulation/window/window_planner.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// Makes the tables of the guided rule for the windows of a run.
///
/// The sum meets the gates in the reverse of the order in which the mean field does. So the field is taken forwards
/// through one repeat with a log of its changes, which are undone as the sum comes to them.
///
/// A segment is cut into epochs, over which the field changes little. One table serves all qubits but a rotation's own
/// for a whole epoch, and no window spans two. Epochs depend only on the circuit and the state, so the guide with which
/// a term is tested does not depend on the windows or the back end.
class Guidance {
 public:
  /// The arguments must outlive it.
  Guidance(const RunPlan& plan, const QubitNumbering& numbering, const PropagateOptions& options);

  /// An upper estimate of the memory that one takes.
  static std::uint64_t bytes_for(const RunPlan& plan, std::size_t qubits, std::size_t repeats);

  /// Moves to the start of a repeat, or to that of the preparation if `repeat` is their number.
  void begin(std::size_t repeat);

  /// The largest promise of any term of an observable times its coefficient, before the sum has met a gate. It moves to
  /// the start of the first repeat.
  double largest_promised(const PauliSum& observable);

  /// Moves on to the epoch of an operation of that circuit, and returns the position in its segment where it ends.
  std::size_t move_to(const Segment& segment, std::size_t operation);

  /// Gives its tables to a window of that epoch.
  void guide(Window& window, const KeyLayout& layout);

 private:
  using Guides = std::array<Guide, 4>;

  /// What is known of a qubit in an epoch. Each part holds only if its number is that of the epoch.
  struct EpochField {
    std::size_t changed_in = 0;
    QubitField at_start;
    std::size_t found_in = 0;
    Guides guides = {};
  };

  /// What one slot of a rotation adds to the guide of a term, by the Pauli that the term has there.
  struct SlotChanges {
    Bit bit;
    std::array<TestedGuides, 4> tested;
    Guides born;
  };

  SlotChanges slot_changes(const FieldChange& change, unsigned generator, const KeyLayout& layout);
  static GuideLookup add_lookup(const SlotChanges& one, const SlotChanges* other, WindowGuides& guides);
  const CircuitPlan& circuit_of(std::size_t repeat) const;
  /// Takes the field through a repeat or the preparation, and leaves the log of that.
  void advance(std::size_t repeat);
  std::span<const FieldChange> changes_of(std::size_t operation) const;
  void undo_down_to(std::size_t changes);
  void begin_epoch();
  Guides guides_of(const QubitField& field) const;
  const Guides& epoch_guides(Qubit qubit);

  const RunPlan& plan_;
  const PropagateOptions& options_;
  MeanField field_;
  /// The field is saved before one repeat in so many, and before each of the repeats between two of those.
  std::size_t period_;
  std::vector<MeanField> saved_;
  std::vector<MeanField> saved_between_;
  std::size_t first_between_ = 0;

  MeteredVector<FieldChange> log_;
  /// The length of the log after each operation and each Clifford, in the order that the sum meets them.
  std::vector<std::size_t> log_ends_;
  std::size_t logged_ = 0;  // the changes that are not undone

  const Segment* segment_ = nullptr;
  std::size_t first_of_segment_ = 0;  // in `log_ends_`
  std::size_t epoch_end_ = 0;
  std::size_t epoch_ = 0;                 // counts from 1
  std::vector<EpochField> epoch_fields_;  // by qubit
};

}  // namespace coset::detail
