#include <coset/simulation/compile/reordering.hpp>
#include <coset/simulation/compile/run_plan.hpp>
#include <coset/simulation/compile/way_back.hpp>
#include <coset/simulation/terms/rule.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace coset::detail {
namespace {

/// The gates that do to an observable what `gates` do to a state.
GateList adjoint(const GateList& gates, std::size_t written_gates) {
  std::unordered_map<SharedPart, SharedPart> transposed;
  return gates.reversed(written_gates, [&](const SharedPart& part) {
    SharedPart& known = transposed[part];
    if (!known) known = std::make_shared<const ChannelPart>(part->transposed());
    return known;
  });
}

/// A map that keeps operators positive multiplies no operator norm by more than that of its image of the identity.
double log_gain_of(const GateList& gates) {
  double total = 0;
  for (const SharedPart& part : gates.parts()) {
    if (part->is_diagonal) continue;
    double norm = 1;
    for (std::size_t key = 1; key < part->size(); ++key) norm += std::abs(part->values[key]);
    total += std::log2(norm);
  }
  return total;
}

void reorder(Stage& stage) {
  const std::vector<std::size_t> layers = find_layers(stage.forward);
  sort_by_layer(stage.forward, layers);
  mirror_layers(stage.back, layers);
}

CircuitPlan plan_circuit(const Circuit& circuit, Direction direction, const PropagateOptions& options,
                         bool differentiates, bool is_followed, QubitNumbering& numbering) {
  LoweredCircuit lowered = lower(circuit, numbering, {options.dense_gates, differentiates, is_followed});
  const bool tests_strings = Rule::of(options).tests_strings();
  CircuitPlan plan{{},
                   circuit.size(),
                   std::ranges::all_of(lowered.gates.parts(), &ChannelPart::is_unital),
                   lowered.has_final_measurements,
                   lowered.has_defined_gates};
  if (!differentiates) {
    if (direction == Direction::schrodinger) {
      lowered.gates = adjoint(lowered.gates, circuit.size());
      plan.log_gain = log_gain_of(lowered.gates);
    }
    plan.stages.push_back({fold_cliffords(lowered.gates, tests_strings)});
    if (options.reorder) reorder(plan.stages[0]);
    if (options.checkpoint != nullptr) plan.gates = std::move(lowered.gates);
    return plan;
  }
  plan_way_back(lowered.gates, tests_strings, plan);
  if (options.reorder) std::ranges::for_each(plan.stages, reorder);
  plan.varying_angles.assign(lowered.gates.varying_angles().begin(), lowered.gates.varying_angles().end());
  plan.gradient_entries = lowered.gradient_entries;
  plan.parameter_uses = std::move(lowered.parameter_uses);
  plan.parameters = circuit.parameters().size();
  return plan;
}

}  // namespace

// The identity on n qubits has the trace 2^n, which no channel changes.
double RunPlan::gain(std::size_t repeats) const {
  return std::exp2(std::min((followed_step ? *followed_step : step).log_gain * static_cast<double>(repeats),
                            static_cast<double>(numbering.size())));
}

RunPlan::RunPlan(const Circuit& circuit, const PropagateOptions& options, bool differentiates)
    : differentiates(differentiates),
      final_repeat(options.direction == Direction::schrodinger ? options.repeat - 1 : 0),
      step(plan_circuit(circuit, options.direction, options, differentiates, false, numbering)) {
  if (step.has_final_measurements && options.repeat > 1)
    followed_step = plan_circuit(circuit, options.direction, options, differentiates, true, numbering);
  if (options.prepare)
    prepare = plan_circuit(*options.prepare, Direction::heisenberg, options, differentiates, true, numbering);
}

}  // namespace coset::detail
