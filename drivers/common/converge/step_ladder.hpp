#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "ladder.hpp"

namespace coset::drivers {

/// Gives the values of a Hamiltonian's exact evolution, with uncertainties that include the Trotter error.
///
/// Each number of steps has a ladder of its own, since shorter steps need a lower cutoff for the same accuracy. The
/// steps double from one level to the next. Two levels give a value by Richardson's extrapolation, and its distance
/// from that of the two before them stands for the Trotter error that is left.
class StepLadder final : public Ladder {
 public:
  using MakeLadder = std::function<std::unique_ptr<Ladder>(std::size_t steps, double first_cutoff)>;

  StepLadder(const Evolution& evolution, MakeLadder make_ladder);

  void climb(double seconds) override;

 private:
  /// One number from a level and the one before it.
  double extrapolated(std::size_t level, std::size_t number) const;
  double trotter_error(std::size_t level, std::size_t number) const;
  /// The numbers from a level and the two before it, and the largest Trotter error among them.
  std::pair<Numbers, double> extrapolate(std::size_t level) const;
  Ladder* choose();
  Ladder* add_level();
  void update_answer();

  MakeLadder make_ladder_;
  std::size_t first_steps_;
  /// The share of the last change between two levels that is still to come.
  double share_to_come_;
  /// The factor by which the error of an extrapolated value falls from one level to the next.
  double extrapolated_fall_;
  std::vector<std::unique_ptr<Ladder>> levels_;
};

}  // namespace coset::drivers
