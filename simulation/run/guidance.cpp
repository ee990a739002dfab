#include <coset/simulation/run/guidance.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>

namespace coset::detail {
namespace {

/// An epoch ends between two layers of commuting gates, once it has this many operations and the fields of its qubits
/// have moved this far on average.
constexpr std::size_t least_epoch_operations = 16;
constexpr double epoch_drift = 0.75;

/// A smaller factor, such as 0, counts as this.
constexpr float least_factor = 0x1p-64F;

/// Finds -log2 of a magnitude from its bits. A parabola corrects their straight line, to within 0.01.
Guide log_of(float factor) {
  constexpr int mantissa_bits = 23;
  constexpr std::uint64_t unit = 1 << mantissa_bits;
  const std::uint64_t bits = bit_cast<std::uint32_t>(std::clamp(std::abs(factor), least_factor, 1.0F));
  const std::uint64_t bulge = (bits % unit) * (unit - bits % unit) / unit * 11 / 32;
  constexpr std::uint64_t step = unit >> guide_fraction_bits;
  return (bit_cast<std::uint32_t>(1.0F) - bits - bulge + step / 2) / step;
}

std::size_t period_for(std::size_t repeats) { return static_cast<std::size_t>(std::sqrt(repeats)) + 1; }

}  // namespace

Guidance::Guidance(const RunPlan& plan, const QubitNumbering& numbering, const PropagateOptions& options)
    : plan_(plan),
      options_(options),
      field_(options.state, numbering),
      period_(period_for(options.repeat)),
      epoch_fields_(numbering.size()) {
  // Entry i of `saved_` is the field after i periods of the circuits, in the order that they act on the state.
  for (std::size_t done = 0; done <= options.repeat / period_ * period_; ++done) {
    if (done % period_ == 0) saved_.push_back(field_);
    if (done < options.repeat / period_ * period_) advance(options.repeat - done);
  }
}

std::uint64_t Guidance::bytes_for(const RunPlan& plan, std::size_t qubits, std::size_t repeats) {
  std::uint64_t changes = 0;
  for (const CircuitPlan* circuit : {&plan.step_of(repeats), plan.prepare ? &*plan.prepare : &plan.step}) {
    std::uint64_t own = 0;
    for (const Segment& segment : circuit->stages[0].forward) {
      own += segment.clifford.size() + segment.operations.size();
      for (const Operation& operation : segment.operations) {
        for (const PackedPauli& string : operation.strings()) own += string.weight();
      }
    }
    changes = std::max(changes, own);
  }
  return (2 * changes + (2 * period_for(repeats) + 8) * qubits) * sizeof(FieldChange);
}

const CircuitPlan& Guidance::circuit_of(std::size_t repeat) const {
  return repeat < options_.repeat ? plan_.step_of(repeat) : *plan_.prepare;
}

void Guidance::advance(std::size_t repeat) {
  log_.clear();
  log_ends_.assign(1, 0);
  if (repeat == options_.repeat && !plan_.prepare) return;
  for (const Segment& segment : std::views::reverse(circuit_of(repeat).stages[0].forward)) {
    field_.apply(segment.clifford, log_);
    log_ends_.push_back(log_.size());
    for (const Operation& operation : std::views::reverse(segment.operations)) {
      field_.apply(operation, log_);
      log_ends_.push_back(log_.size());
    }
  }
  std::ranges::reverse(log_ends_);
  logged_ = log_.size();
}

void Guidance::begin(std::size_t repeat) {
  const std::size_t done = options_.repeat - repeat;
  const std::size_t first = done / period_ * period_;
  if (saved_between_.empty() || first != first_between_) saved_between_.assign(1, saved_[done / period_]);
  first_between_ = first;
  while (saved_between_.size() <= done - first) {
    field_ = saved_between_.back();
    advance(options_.repeat - (first + saved_between_.size() - 1));
    saved_between_.push_back(field_);
  }
  field_ = saved_between_[done - first];
  advance(repeat);
  segment_ = circuit_of(repeat).stages[0].forward.data();
  first_of_segment_ = epoch_end_ = 0;
}

double Guidance::largest_promised(const PauliSum& observable) {
  begin(0);
  double largest = 0;
  for (std::size_t term = 0; term < observable.size(); ++term) {
    double log = 0;
    for (const auto [qubit, pauli] : observable.string(term)) {
      if (!plan_.numbering.has(qubit)) continue;
      log += static_cast<std::uint32_t>(guides_of(field_[plan_.numbering.number_of(qubit)])[static_cast<int>(pauli)]);
    }
    const double promise = observable.string(term).empty() ? 0 : std::exp2(-std::ldexp(log, -guide_fraction_bits));
    largest = std::max(largest, promise * std::abs(observable.coefficient(term)));
  }
  return largest;
}

std::span<const FieldChange> Guidance::changes_of(std::size_t operation) const {
  const std::size_t at = first_of_segment_ + operation;
  return std::span(log_).first(log_ends_[at]).subspan(log_ends_[at + 1]);
}

void Guidance::undo_down_to(std::size_t changes) {
  while (logged_ > changes) field_.undo(log_[--logged_]);
}

std::size_t Guidance::move_to(const Segment& segment, std::size_t operation) {
  for (; segment_ != &segment; epoch_end_ = 0) {
    first_of_segment_ += (segment_++)->operations.size() + 1;
    undo_down_to(log_ends_[first_of_segment_]);
  }
  while (epoch_end_ <= operation) begin_epoch();
  return epoch_end_;
}

void Guidance::begin_epoch() {
  ++epoch_;
  std::size_t qubits = 0;
  const auto promise = [&](const QubitField& field) { return std::min(1.0, field.reach / options_.guide_factor); };
  const std::size_t first = epoch_end_;
  double drift = 0;
  GateGraph layer;
  std::vector<Bit> bits;
  for (; epoch_end_ < segment_->operations.size(); ++epoch_end_) {
    const Operation& operation = segment_->operations[epoch_end_];
    if (!operation.channel) {
      bits.clear();
      operation.generator.for_each_set_bit([&](Bit bit) { bits.push_back(bit); });
      const GateGraph::Node node{bits};
      if (layer.size() == most_window_gates || !layer.neighbours(node).empty()) {
        if (epoch_end_ - first >= least_epoch_operations && drift > epoch_drift * static_cast<double>(qubits)) break;
        layer.clear();
      }
      layer.add(node, {});
    }
    for (const FieldChange& change : changes_of(epoch_end_)) {
      const QubitField& after = field_[change.qubit];
      const QubitField& before = change.before;
      if (EpochField& own = epoch_fields_[change.qubit]; std::exchange(own.changed_in, epoch_) != epoch_) {
        own.at_start = after;
        ++qubits;
      }
      double squares = 0;
      for (std::size_t pauli = 1; pauli < 4; ++pauli)
        squares += std::pow(after.values[pauli] - before.values[pauli], 2);
      drift += std::sqrt(squares) + (promise(after) - promise(before));
    }
    undo_down_to(log_ends_[first_of_segment_ + epoch_end_ + 1]);
  }
}

Guidance::Guides Guidance::guides_of(const QubitField& field) const {
  const Guide off_axis = log_of(std::min(static_cast<float>(options_.guide_factor), field.reach));
  Guides guides{};
  for (std::size_t pauli = 1; pauli < 4; ++pauli) {
    const float value = field.values[pauli];
    guides[pauli] = (pauli == field.axis ? 0 : off_axis) + (log_of(value) << guide_value_shift) +
                    (value < 0 ? guide_sign : 0) + (pauli == 3 ? guide_y : 0);
  }
  return guides;
}

// The values are the means of those at both ends of the epoch, and the reach is the greater one.
const Guidance::Guides& Guidance::epoch_guides(Qubit qubit) {
  EpochField& own = epoch_fields_[qubit];
  if (std::exchange(own.found_in, epoch_) == epoch_) return own.guides;
  QubitField mean = own.changed_in == epoch_ ? own.at_start : field_[qubit];
  for (std::size_t pauli = 1; pauli < 4; ++pauli)
    mean.values[pauli] = (mean.values[pauli] + field_[qubit].values[pauli]) / 2;
  return own.guides = guides_of(mean);
}

Guidance::SlotChanges Guidance::slot_changes(const FieldChange& change, unsigned generator, const KeyLayout& layout) {
  const Guides& stored = epoch_guides(change.qubit);
  const Guides now = guides_of(change.before);
  SlotChanges slot{layout.find(2 * change.qubit).value(), {}, {}};
  for (unsigned pauli = 0; pauli < 4; ++pauli) {
    // WindowGate says when a term sees the turn mirrored.
    const Guide mirrored = (pauli & generator >> 1) != 0 ? guide_sign : 0;
    slot.tested[pauli] = {now[pauli] - stored[pauli], now[pauli ^ generator] - stored[pauli] + mirrored};
    slot.born[pauli] = stored[pauli ^ generator] - stored[pauli];
  }
  return slot;
}

GuideLookup Guidance::add_lookup(const SlotChanges& one, const SlotChanges* other, WindowGuides& guides) {
  const auto first = static_cast<std::uint32_t>(guides.born_changes.size());
  const SlotChanges second = other != nullptr ? *other : SlotChanges{one.bit, {}, {}};
  const unsigned entries = other != nullptr ? 16 : 4;
  guides.tested_changes.resize(first + entries);
  guides.born_changes.resize(first + entries);
  for (unsigned paulis = 0; paulis < entries; ++paulis) {
    const TestedGuides low = one.tested[paulis % 4];
    const TestedGuides high = second.tested[paulis / 4];
    guides.tested_changes[first + paulis] = {low.kept + high.kept, low.passed + high.passed};
    guides.born_changes[first + paulis] = one.born[paulis % 4] + second.born[paulis / 4];
  }
  return {first, one.bit, second.bit, 0};
}

void Guidance::guide(Window& window, const KeyLayout& layout) {
  const auto guides = std::make_shared<WindowGuides>();
  window.guides = guides;
  for (const Qubit qubit : layout.qubit_of_slot())
    std::ranges::copy(epoch_guides(qubit), std::back_inserter(guides->of_slots));
  std::vector<SlotChanges> slots;
  for (WindowGate& gate : window.gates) {
    if (gate.matrix) continue;
    slots.clear();
    const std::span<const FieldChange> changes = changes_of(gate.operation);
    segment_->operations[gate.operation].generator.for_each_factor(
        [&](Qubit, unsigned pauli) { slots.push_back(slot_changes(changes[slots.size()], pauli, layout)); });
    // Adding 3 to the partner's count of Y flips its sign just where the term's own count is odd.
    for (TestedGuides& change : slots[0].tested) change.passed += gate.flips_y_parity ? 3 * guide_y : 0;

    for (std::size_t slot = 0; slot < slots.size(); slot += 2) {
      const auto next = static_cast<std::uint32_t>(slot == 0 ? 0 : guides->lookups.size());
      if (slot > 0) guides->lookups.push_back(gate.lookup);
      gate.lookup = add_lookup(slots[slot], slot + 1 < slots.size() ? &slots[slot + 1] : nullptr, *guides);
      gate.lookup.next = next;
    }
  }
}

}  // namespace coset::detail
