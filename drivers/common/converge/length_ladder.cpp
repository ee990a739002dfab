#include "length_ladder.hpp"

#include <algorithm>
#include <cmath>

#include "cutoff_ladder.hpp"
#include "tuning.hpp"

namespace coset::drivers {

LengthLadder::LengthLadder(Runner& runner, const Rung::Settings& start)
    : LevelLadder(tuning::length_level_weights), runner_(runner), start_(start) {}

// An interaction of two fermions adds two Majorana operators to a term, and up to two modes.
std::unique_ptr<Ladder> LengthLadder::make_level(std::size_t level) {
  Rung::Settings settings = start_;
  if (settings.max_length) *settings.max_length += 2 * level;
  if (settings.max_support) *settings.max_support += 2 * level;
  return std::make_unique<CutoffLadder>(runner_, settings);
}

// Levels may agree because lengths skip some numbers, or because what is dropped would come back only later. So the
// norm that is lost counts too.
double LengthLadder::limit_error(std::size_t level, std::size_t number) const {
  const auto change_at = [&](std::size_t at) { return std::abs(value_at(at, number) - value_at(at - 1, number)); };
  const FinishedRun& plain = *answer_of(level).history_run;
  const double lost = plain.rung.lost_norm();
  return tuning::length_change_factor *
             std::max(change_at(level), tuning::earlier_length_change * change_at(level - 1)) +
         tuning::length_loss_factor * std::pow(lost, tuning::length_loss_power) * runner_.size().l1 *
             plain.sensitivities[number].usual;
}

LevelLadder::Verdict LengthLadder::judge(std::size_t level) const {
  Verdict verdict{answer_of(level)};
  Numbers& numbers = verdict.answer.numbers;
  numbers.forget_uncertainties();
  for (std::size_t number = 0; number < numbers.all.size() && level >= 2; ++number) {
    const double error = limit_error(level, number);
    if (number < numbers.aimed_at) verdict.level_error = std::max(verdict.level_error, error);
    numbers.all[number] = {value_at(level, number), error + inner_uncertainty(level, number),
                           UncertaintyKind::estimate};
  }
  for (const FinishedRun* run : {verdict.answer.main_run, verdict.answer.history_run}) numbers.tighten_by(run->numbers);
  return verdict;
}

}  // namespace coset::drivers
