#include "step_ladder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <unordered_map>
#include <utility>

#include "tuning.hpp"

namespace coset::drivers {
namespace {

/// The fewest steps that are short beside the time in which any qubit turns.
std::size_t fewest_steps(const Evolution& evolution) {
  const PauliSum terms = evolution.hamiltonian.simplified();
  std::unordered_map<Qubit, double> rates;
  double fastest = 0;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (const PauliFactor factor : terms.string(term)) {
      double& rate = rates[factor.qubit];
      rate = std::hypot(rate, terms.coefficient(term));
      fastest = std::max(fastest, rate);
    }
  }
  const double steps = std::ceil(std::abs(evolution.time) * fastest / tuning::longest_step);
  return static_cast<std::size_t>(std::clamp(steps, 1.0, tuning::most_steps / 4.0));
}

/// What the uncertainty of each of three levels adds to that of their result.
std::array<double, 3> level_weights(double share_to_come) {
  return {tuning::coarsest_level_weight * share_to_come, share_to_come, 1 + share_to_come};
}

}  // namespace

StepLadder::StepLadder(const Evolution& evolution, MakeLadder make_ladder)
    : make_ladder_(std::move(make_ladder)),
      first_steps_(fewest_steps(evolution)),
      share_to_come_(1 / (std::ldexp(1.0, evolution.order) - 1)),
      extrapolated_fall_(std::ldexp(1.0, evolution.order == 1 ? 2 : evolution.order + 2)) {}

void StepLadder::climb(double seconds) {
  Ladder* ladder = choose();
  if (ladder == nullptr) return;
  ladder->climb(seconds * (ladder == levels_.back().get() ? tuning::finest_level_time : tuning::coarser_level_time));
  update_answer();
}

double StepLadder::extrapolated(std::size_t level, std::size_t number) const {
  const auto value_at = [&](std::size_t at) { return levels_[at]->answer().numbers.all[number].value; };
  return std::lerp(value_at(level - 1), value_at(level), 1 + share_to_come_);
}

// Two extrapolated values may agree by chance. So a share of the correction counts too, or what the change before them
// leads one to expect.
double StepLadder::trotter_error(std::size_t level, std::size_t number) const {
  const auto change_at = [&](std::size_t at) {
    return std::abs(extrapolated(at, number) - extrapolated(at - 1, number));
  };
  const double correction = extrapolated(level, number) - levels_[level]->answer().numbers.all[number].value;
  const double expected = level > 2 ? change_at(level - 1) / extrapolated_fall_ : HUGE_VAL;
  return std::max(change_at(level), std::min(expected, tuning::doubt_in_correction * std::abs(correction)));
}

std::pair<Numbers, double> StepLadder::extrapolate(std::size_t level) const {
  const std::array weights = level_weights(share_to_come_);
  Numbers numbers{.all = {}, .aimed_at = levels_[level]->answer().numbers.aimed_at};
  double largest_trotter_error = 0;
  for (std::size_t number = 0; number < numbers.aimed_at; ++number) {
    double uncertainty = trotter_error(level, number);
    largest_trotter_error = std::max(largest_trotter_error, uncertainty);
    for (std::size_t i = 0; i < 3; ++i) {
      uncertainty += weights[i] * levels_[level - 2 + i]->answer().numbers.all[number].uncertainty;
    }
    numbers.all.push_back({extrapolated(level, number), uncertainty, UncertaintyKind::estimate});
  }
  return {std::move(numbers), largest_trotter_error};
}

/// Returns the level to climb, or sets the ending.
Ladder* StepLadder::choose() {
  if (!levels_.empty() && levels_.back()->answer().main_run == nullptr) {
    ending_ = levels_.back()->ending();
    return ending_ ? nullptr : levels_.back().get();
  }
  if (levels_.size() < 3) return add_level();

  const auto levels = std::span(levels_).last<3>();
  const std::array weights = level_weights(share_to_come_);
  // Each of these is a level with what it adds to the uncertainty: the one that adds most, and the same of those that
  // can go on.
  std::pair<Ladder*, double> worst{nullptr, -1};
  std::pair<Ladder*, double> worst_open{nullptr, -1};
  double truncation_error = 0;
  for (std::size_t level = 0; level < 3; ++level) {
    const std::pair part(levels[level].get(), weights[level] * levels[level]->uncertainty());
    truncation_error += part.second;
    if (part.second > worst.second) worst = part;
    if (!part.first->ending() && part.second > worst_open.second) worst_open = part;
  }
  if (extrapolate(levels_.size() - 1).second > truncation_error) return add_level();
  if (worst_open.second >= tuning::least_share_worth_a_run * worst.second && worst_open.first != nullptr) {
    return worst_open.first;
  }
  ending_ = worst.first->ending();
  return nullptr;
}

Ladder* StepLadder::add_level() {
  const std::size_t steps = first_steps_ << levels_.size();
  // A step that is half as long makes terms that are half as large.
  const double first_cutoff = std::ldexp(tuning::first_cutoff, -std::max(0, static_cast<int>(levels_.size()) - 2));
  if (steps <= tuning::most_steps) return levels_.emplace_back(make_ladder_(steps, first_cutoff)).get();
  ending_ = Ending::cutoffs;
  return nullptr;
}

// A new level starts with coarse runs, so the levels before it give the better answer for a while.
void StepLadder::update_answer() {
  answer_ = {};
  for (std::size_t last = 0; last < levels_.size() && levels_[last]->answer().main_run != nullptr; ++last) {
    Answer answer{.numbers = levels_[last]->answer().numbers, .main_run = levels_[last]->answer().main_run};
    if (last >= 2) {
      answer.numbers = extrapolate(last).first;
    } else {
      answer.numbers.all.resize(answer.numbers.aimed_at);
      answer.numbers.forget_uncertainties();
    }
    if (answer.numbers.largest_uncertainty() <= uncertainty()) answer_ = std::move(answer);
  }
}

}  // namespace coset::drivers
