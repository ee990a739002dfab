// Runs a large tape for one set of angles on many host threads, a level at a time.
#pragma once

#include <coset/simulation/store/host/host_execution.hpp>
#include <coset/simulation/surrogate/levels.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// A copy of a tape with its nodes in the order of their levels, so that each thread writes a stretch of its own. The
/// way back gathers from the users of each node, in the order of HostReplay, so the bits are the same.
class SharedReplay {
 public:
  /// Smaller tapes, and fewer threads, are faster with a HostReplay.
  static constexpr std::size_t least_nodes = 400'000;
  static constexpr int least_threads = 8;
  /// About so many threads are as fast together as one is with a HostReplay.
  static constexpr int threads_to_match_one = 4;
  /// Making the copy takes as long as some fifteen replays on one thread, so this many go without it.
  static constexpr int replays_without = 10;
  /// The most memory that it takes while it is made.
  static constexpr std::size_t bytes_per_node = 112;

  SharedReplay(const Tape& tape, std::size_t angles);

  /// This is HostReplay::run for one set. A thread takes no fewer than `least_share` nodes of a level.
  double run(const HostExecution& host, std::size_t least_share, const Tape& tape, std::span<const double> factors,
             std::span<double> slopes);

 private:
  /// A product of a factor, a weight and a node.
  struct Product {
    std::uint32_t factor = 0;
    std::uint32_t node = Tape::zero;
    double weight = 0;

    double of(const double* factors, const double* nodes) const { return factors[factor] * (weight * nodes[node]); }
  };

  struct Inputs {
    std::uint32_t first_factor;
    std::uint32_t first;
    Product second;
  };

  /// Few nodes have more than two users. If `later.node` is `in_list`, its factor is a list in `further_uses_`.
  struct Uses {
    Product early;
    Product later;
  };
  static constexpr std::uint32_t in_list = ~0U;

  void find_nodes(std::size_t begin, std::size_t end, const double* factors);
  void find_adjoints(std::size_t begin, std::size_t end, const double* factors);
  void find_slopes_of_run(const Tape& tape, std::size_t number);

  std::vector<std::uint32_t> level_starts_;
  std::vector<std::uint32_t> place_of_;  // each node of the tape
  std::vector<Inputs> inputs_;
  std::vector<Uses> uses_;
  std::vector<Product> further_uses_;
  std::vector<std::uint32_t> further_starts_ = {0};
  std::uint32_t result_ = Tape::zero;

  std::vector<double> nodes_;
  std::vector<double> adjoints_;
  std::vector<double> slopes_of_runs_;  // two for each
};

}  // namespace coset::detail
