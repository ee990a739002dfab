#pragma once

#include <coset/simulation/compile/run_plan.hpp>
#include <coset/simulation/run/run_memory.hpp>
#include <coset/simulation/terms/prospect.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// Works out the syndromes and the prospects (see prospect.hpp) of a gradient's run, and writes them into its plan.
///
/// It takes the state through the nearest Clifford of each gate, from the first to the last. All that it needs of the
/// state is the syndrome of each bit of a key. Circuits are numbered as the sum meets them: first the repeats, and then
/// the preparation.
class Syndromes {
 public:
  /// The plan and the options must outlive it. Its tables count as part of the plan in `memory`.
  Syndromes(RunPlan& plan, const PropagateOptions& options, RunMemory& memory);

  /// Sets Operation::syndromes and Operation::push in the plan of a circuit, for both ways. Repeats share their plan,
  /// so this undoes the labels of the others.
  void label(std::size_t circuit);

  /// The syndrome of a string of the observable.
  Word of(PauliStringView string) const;

  std::span<const Word> filter() const { return filter_; }
  /// `filter` must be a copy of `filter()` that lies where the terms do.
  Prospects prospects(const Word* filter) const;

 private:
  using Table = std::vector<Word>;  // by bit

  /// A syndrome that one gate can add, and the factor that a term pays for it.
  struct Step {
    Word syndrome = 0;
    double sine = 0;
  };

  Table table_of_state();
  /// Takes a table through a circuit, and labels the way forward.
  void walk(std::size_t circuit, Table& table);
  void note_steps(const Operation& operation);
  void note(Step step);
  void shorten_filter();

  RunPlan& plan_;
  const PropagateOptions& options_;
  std::vector<std::shared_ptr<const Table>> before_;  // for each circuit, on the side of the state
  Table last_;                                        // on the side of the observable
  std::optional<std::size_t> labelled_;
  std::vector<Word> filter_;
  std::size_t marks_ = 0;          // about how many different syndromes it has
  std::array<Step, 2> strongest_;  // with different syndromes
};

}  // namespace coset::detail
