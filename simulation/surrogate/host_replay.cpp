// level_kernels.hpp and shared_replay.cpp do the same operations in the same order, and must change with these.
#include <coset/simulation/store/host/vector_dispatch.hpp>
#include <coset/simulation/surrogate/host_replay.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

using Lanes [[gnu::vector_size(HostReplay::most_lanes * sizeof(double)), gnu::aligned(8), gnu::may_alias]] = double;

/// The way back prefetches the inputs of the node this far ahead, if its scratch is larger than the next number.
constexpr std::size_t nodes_ahead = 256;
constexpr std::size_t cached_bytes = 2 << 20;

template <bool IsWide>
struct Loops {
  struct Wide {
    using Type = Lanes;
  };
  struct Narrow {
    using Type = double;
  };
  using Number = typename std::conditional_t<IsWide, Wide, Narrow>::Type;

  const Tape& tape;
  const double* factors;
  double* nodes;

  static Number* at(double* numbers) { return reinterpret_cast<Number*>(numbers); }
  static const Number* at(const double* numbers) { return reinterpret_cast<const Number*>(numbers); }

  void go_forward(double* value) const {
    Number* const node = at(nodes);
    const std::uint32_t* const firsts = tape.firsts.data();
    const std::uint32_t* const seconds = tape.seconds.data();
    const double* const weights = tape.weights.data();
    node[Tape::zero] = Number{};
    node[Tape::one] = Number{} + 1;
    std::size_t n = Tape::first_node;
    for (const NodeRun run : tape.runs) {
      const Number first = at(factors)[run.first_factor];
      if (run.second_factor == NodeRun::no_factor) {
        for (; n < run.end; ++n) node[n] = first * node[firsts[n]];
        continue;
      }
      const Number second = at(factors)[run.second_factor];
      for (; n < run.end; ++n) node[n] = first * node[firsts[n]] + second * (weights[n] * node[seconds[n]]);
    }
    *at(value) = tape.scale * node[tape.result];
  }

  /// The adjoints must be zero, and are so again at the end.
  void go_back(double* adjoints, double* slopes) const {
    const Number* const node = at(nodes);
    Number* const adjoint = at(adjoints);
    const std::uint32_t* const firsts = tape.firsts.data();
    const std::uint32_t* const seconds = tape.seconds.data();
    const double* const weights = tape.weights.data();
    adjoint[tape.result] += 1;
    for (std::size_t r = tape.runs.size(); r-- > 0;) {
      const NodeRun run = tape.runs[r];
      const std::size_t begin = r > 0 ? tape.runs[r - 1].end : Tape::first_node;
      const Number first = at(factors)[run.first_factor];
      const bool looks_ahead = begin >= nodes_ahead && 2 * tape.size() * sizeof(Number) > cached_bytes;
      const auto prefetch = [&](std::uint32_t input) {
        __builtin_prefetch(node + input);
        __builtin_prefetch(adjoint + input, 1);
      };
      Number by_first{};
      if (run.second_factor == NodeRun::no_factor) {
        for (std::size_t n = run.end; n-- > begin;) {
          if (looks_ahead) prefetch(firsts[n - nodes_ahead]);
          const Number own = adjoint[n];
          adjoint[n] = Number{};
          by_first += own * node[firsts[n]];
          adjoint[firsts[n]] += first * own;
        }
        at(slopes)[run.first_factor] += by_first;
        continue;
      }
      const Number second = at(factors)[run.second_factor];
      Number by_second{};
      for (std::size_t n = run.end; n-- > begin;) {
        if (looks_ahead) prefetch(firsts[n - nodes_ahead]);
        if (looks_ahead) prefetch(seconds[n - nodes_ahead]);
        const Number own = adjoint[n];
        const Number weighted = weights[n] * own;
        adjoint[n] = Number{};
        by_first += own * node[firsts[n]];
        by_second += weighted * node[seconds[n]];
        adjoint[firsts[n]] += first * own;
        adjoint[seconds[n]] += second * weighted;
      }
      at(slopes)[run.first_factor] += by_first;
      at(slopes)[run.second_factor] += by_second;
    }
    adjoint[Tape::zero] = adjoint[Tape::one] = Number{};
  }
};

}  // namespace

void HostReplay::run(const Tape& tape, std::span<const double> factors, std::span<double> values,
                     std::span<double> slopes) {
  const std::size_t numbers = tape.size() * values.size();
  nodes_.resize(std::max(nodes_.size(), numbers));
  if (!slopes.empty()) adjoints_.resize(std::max(adjoints_.size(), numbers));
  std::ranges::fill(slopes, 0);
  const auto run_both_ways = [&](const auto& loops) {
    loops.go_forward(values.data());
    if (!slopes.empty()) loops.go_back(adjoints_.data(), slopes.data());
  };
  if (values.size() == 1) return run_both_ways(Loops<false>{tape, factors.data(), nodes_.data()});
  run_host_kernel(best_instruction_set(), [&] { run_both_ways(Loops<true>{tape, factors.data(), nodes_.data()}); });
}

}  // namespace coset::detail
