#include <coset/simulation/compile/run_plan.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace coset::detail {
namespace {

// A loss is the logarithm of the most that undoing some noise magnifies a coefficient.
constexpr double most_loss_for_a_qubit = 0.25;
constexpr double most_loss_for_a_channel = 1;
constexpr double negligible_loss = 1e-9;

std::vector<double> identity_like(const ChannelPart& part) {
  std::vector<double> values(part.values.size(), part.is_diagonal ? 1 : 0);
  for (std::size_t key = 0; key < part.size() && !part.is_diagonal; ++key) values[key * (part.size() + 1)] = 1;
  return values;
}

/// Inverts a part by Gauss-Jordan elimination. A singular part gives entries that are not finite.
std::vector<double> inverse_of(const ChannelPart& part) {
  std::vector<double> left = part.values;
  std::vector<double> right = identity_like(part);
  const std::size_t size = part.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    if (part.is_diagonal) {
      right[pivot] /= left[pivot];
      continue;
    }
    const auto add_row = [&](std::size_t from, double factor, std::size_t to) {
      for (std::size_t column = 0; column < size; ++column) {
        left[to * size + column] += factor * left[from * size + column];
        right[to * size + column] += factor * right[from * size + column];
      }
    };
    const auto entry = [&](std::size_t row) { return left[row * size + pivot]; };
    // Adding the row with the largest entry is as stable as swapping with it.
    std::size_t best = pivot;
    for (std::size_t row = pivot; row < size; ++row) best = std::abs(entry(row)) > std::abs(entry(best)) ? row : best;
    if (best != pivot) add_row(best, entry(best) * entry(pivot) < 0 ? -1 : 1, pivot);
    const double divisor = entry(pivot);
    for (std::size_t column = 0; column < size; ++column) {
      left[pivot * size + column] /= divisor;
      right[pivot * size + column] /= divisor;
    }
    for (std::size_t row = 0; row < size; ++row) {
      if (row != pivot && entry(row) != 0) add_row(pivot, -entry(row), row);
    }
  }
  return right;
}

/// The inverse of a channel for the way back, and the loss that comes with it.
struct Undoing {
  SharedPart part;
  double loss = 0;

  explicit Undoing(const ChannelPart& forward) {
    ChannelPart back{forward.is_diagonal, forward.probes, inverse_of(forward), forward.transposed().values};
    const std::size_t row_length = back.is_diagonal ? 1 : back.size();
    for (std::size_t first = 0; first < back.values.size(); first += row_length) {
      double length = 0;
      for (std::size_t i = 0; i < row_length; ++i) length = std::hypot(length, back.values[first + i]);
      loss = std::isfinite(length) ? std::max(loss, std::log(length)) : std::numeric_limits<double>::infinity();
    }
    if (is_impossible()) back.values = identity_like(forward);
    // The identity maps to itself, whatever the rounding.
    for (std::size_t key = 1; key < back.size() && !back.is_diagonal; ++key) back.values[key] = 0;
    part = std::make_shared<const ChannelPart>(std::move(back));
  }

  bool is_impossible() const { return loss > most_loss_for_a_channel; }
};

}  // namespace

void plan_way_back(const GateList& gates, bool tests_strings, CircuitPlan& plan) {
  std::unordered_map<SharedPart, Undoing> known;
  const auto undoing = [&](const SharedPart& part) -> const Undoing& {
    return known.try_emplace(part, *part).first->second;
  };
  const auto fold_back = [&](std::size_t begin, std::size_t end) {
    const auto undo = [&](const SharedPart& part) { return undoing(part).part; };
    return fold_cliffords(gates.slice(begin, end).reversed(plan.written_gates, undo), tests_strings);
  };

  std::size_t stage_end = gates.size();
  bool begins_irreversibly = false;
  const auto end_stage = [&](std::size_t begin) {
    Stage& stage = plan.stages.emplace_back(Stage{fold_cliffords(gates.slice(begin, stage_end), tests_strings)});
    stage.back = fold_back(begin, stage_end - (begins_irreversibly ? 1 : 0));
    if (begins_irreversibly) stage.first_adjoint = fold_back(stage_end - 1, stage_end);
    stage_end = begin;
  };

  std::unordered_map<Qubit, double> losses;  // in this stage
  double most_loss = 0;
  for (std::size_t gate = gates.size(); gate-- > 0;) {
    if (gates[gate].kind != LoweredGate::Kind::channel) continue;
    const Undoing& channel = undoing(gates.part(gates[gate]));
    std::unordered_map<Qubit, double> after;
    for (const PauliFactor factor : gates.factors(gates[gate]))
      after[factor.qubit] = losses[factor.qubit] + channel.loss;
    if (std::ranges::any_of(after, [](const auto& entry) { return entry.second > most_loss_for_a_qubit; })) {
      end_stage(gate + 1);
      begins_irreversibly = channel.is_impossible();
      losses.clear();
      for (auto& entry : after) entry.second = begins_irreversibly ? 0 : channel.loss;
    }
    for (const auto& [qubit, loss] : after) most_loss = std::max(most_loss, losses[qubit] = loss);
  }
  end_stage(0);

  if (plan.stages.size() > 1) {
    plan.copy_period = 1;
  } else if (most_loss > negligible_loss) {
    plan.copy_period = static_cast<std::size_t>(most_loss_for_a_qubit / most_loss);
  }
}

}  // namespace coset::detail
