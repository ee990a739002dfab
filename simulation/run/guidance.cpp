#include <coset/simulation/run/guidance.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>

namespace coset::detail {
namespace {

/// An epoch ends between two layers of commuting gates, once it has this many operations and the fields of its qubits
/// have moved this far on average.
constexpr std::size_t least_epoch_operations = 16;
constexpr double epoch_drift = 0.25;

/// A factor of 0 counts as 2 to the minus this.
constexpr double most_bits = 64;

Guide log_of(double factor) {
  const double bits = std::clamp(-std::log2(std::abs(factor)), 0.0, most_bits);
  return static_cast<Guide>(std::lround(std::ldexp(bits, guide_fraction_bits)));
}

std::size_t period_for(std::size_t repeats) { return static_cast<std::size_t>(std::sqrt(repeats)) + 1; }

}  // namespace

Guidance::Guidance(const RunPlan& plan, const QubitNumbering& numbering, const PropagateOptions& options)
    : plan_(plan), options_(options), field_(options.state, numbering), period_(period_for(options.repeat)) {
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
  means_.clear();
  epoch_guides_.clear();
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
        if (epoch_end_ - first >= least_epoch_operations && drift > epoch_drift * static_cast<double>(means_.size()))
          break;
        layer.clear();
      }
      layer.add(node, {});
    }
    for (const FieldChange& change : changes_of(epoch_end_)) {
      const QubitField& after = field_[change.qubit];
      const QubitField& before = change.before;
      means_.try_emplace(change.qubit, after);
      drift += std::hypot(after.values[1] - before.values[1], after.values[2] - before.values[2],
                          after.values[3] - before.values[3]) +
               (promise(after) - promise(before));
    }
    undo_down_to(log_ends_[first_of_segment_ + epoch_end_ + 1]);
  }
  for (auto& [qubit, mean] : means_) {
    for (std::size_t pauli = 1; pauli < 4; ++pauli)
      mean.values[pauli] = (mean.values[pauli] + field_[qubit].values[pauli]) / 2;
  }
}

Guidance::Guides Guidance::guides_of(const QubitField& field) const {
  Guides guides{};
  for (std::size_t pauli = 1; pauli < 4; ++pauli) {
    const double value = field.values[pauli];
    const double promise = pauli == field.axis ? 1 : std::min<double>(options_.guide_factor, field.reach);
    guides[pauli] = log_of(promise) + (log_of(value) << guide_value_shift) + (value < 0 ? guide_sign : 0) +
                    (pauli == 3 ? guide_y : 0);
  }
  return guides;
}

const Guidance::Guides& Guidance::epoch_guides(Qubit qubit) {
  const auto [entry, is_new] = epoch_guides_.try_emplace(qubit);
  if (!is_new) return entry->second;
  const auto mean = means_.find(qubit);
  return entry->second = guides_of(mean == means_.end() ? field_[qubit] : mean->second);
}

void Guidance::guide(Window& window, const KeyLayout& layout) {
  for (const Qubit qubit : layout.qubit_of_slot())
    std::ranges::copy(epoch_guides(qubit), std::back_inserter(window.guides));
  for (WindowGate& gate : window.gates) {
    if (gate.matrix) continue;
    const std::vector<PauliFactor> factors = segment_->operations[gate.operation].generator.factors();
    auto factor = factors.begin();
    for (const FieldChange& change : changes_of(gate.operation)) {
      const auto turned = static_cast<unsigned>((factor++)->pauli);
      const Bit bit = *layout.find(2 * change.qubit);
      const Guides& stored = epoch_guides(change.qubit);
      const Guides now = guides_of(change.before);
      GuideSlot& slot = gate.guide_slots.emplace_back(GuideSlot{{}, {}, bit / 64, bit % 64});
      // WindowGate says when a term sees the turn mirrored. Adding 3 to the partner's count of Y flips its sign just
      // where the term's own count is odd.
      const Guide for_odd_y = gate.flips_y_parity && gate.guide_slots.size() == 1 ? 3 * guide_y : 0;
      for (unsigned pauli = 0; pauli < 4; ++pauli) {
        const Guide mirrored = (pauli & turned >> 1) != 0 ? guide_sign : 0;
        slot.tested[pauli] = {now[pauli] - stored[pauli], now[pauli ^ turned] - stored[pauli] + mirrored + for_odd_y};
        slot.born[pauli] = stored[pauli ^ turned] - stored[pauli];
      }
    }
  }
}

}  // namespace coset::detail
