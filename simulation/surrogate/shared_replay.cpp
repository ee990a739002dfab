#include <coset/simulation/surrogate/shared_replay.hpp>

#include <algorithm>

namespace coset::detail {

SharedReplay::SharedReplay(const Tape& tape, std::size_t angles)
    : place_of_{Tape::zero, Tape::one},
      inputs_(tape.size()),
      uses_(tape.size()),
      nodes_(tape.size()),
      adjoints_(tape.size()),
      slopes_of_runs_(2 * tape.runs.size()) {
  const Levels levels(tape, angles);
  for (const std::uint32_t start : levels.nodes.starts) level_starts_.push_back(Tape::first_node + start);
  place_of_.resize(tape.size());
  for (std::uint32_t i = 0; i < levels.nodes.items.size(); ++i) place_of_[levels.nodes.items[i]] = Tape::first_node + i;
  result_ = place_of_[tape.result];
  nodes_[Tape::one] = 1;

  const auto use_at = [&](std::size_t at) {
    const std::uint32_t user = levels.node_uses.items[at] / 2;
    const NodeRun run = tape.runs[levels.run_of_node[user]];
    if (levels.node_uses.items[at] % 2 == 0) return Product{run.first_factor, place_of_[user], 1};
    return Product{run.second_factor, place_of_[user], tape.weights[user]};
  };
  for (std::size_t node = Tape::first_node; node < tape.size(); ++node) {
    const NodeRun run = tape.runs[levels.run_of_node[node]];
    Product second{0, Tape::one, -0.0};  // Adding it changes no bit.
    if (run.second_factor != NodeRun::no_factor) {
      second = {run.second_factor, place_of_[tape.seconds[node]], tape.weights[node]};
    }
    inputs_[place_of_[node]] = {run.first_factor, place_of_[tape.firsts[node]], second};

    Uses& uses = uses_[place_of_[node]];
    const std::size_t begin = levels.node_uses.starts[node];
    const std::size_t end = levels.node_uses.starts[node + 1];
    if (end > begin) uses.early = use_at(begin);
    if (end == begin + 2) uses.later = use_at(begin + 1);
    if (end <= begin + 2) continue;
    uses.later = {static_cast<std::uint32_t>(further_starts_.size() - 1), in_list};
    for (std::size_t at = begin + 1; at < end; ++at) further_uses_.push_back(use_at(at));
    further_starts_.push_back(static_cast<std::uint32_t>(further_uses_.size()));
  }
}

void SharedReplay::find_nodes(std::size_t begin, std::size_t end, const double* factors) {
  double* const nodes = nodes_.data();
  for (std::size_t place = begin; place < end; ++place) {
    const Inputs& inputs = inputs_[place];
    nodes[place] = factors[inputs.first_factor] * nodes[inputs.first] + inputs.second.of(factors, nodes);
  }
}

void SharedReplay::find_adjoints(std::size_t begin, std::size_t end, const double* factors) {
  double* const adjoints = adjoints_.data();
  for (std::size_t place = begin; place < end; ++place) {
    const Uses& uses = uses_[place];
    double adjoint = (place == result_ ? 1 : 0) + uses.early.of(factors, adjoints);
    if (uses.later.node != in_list) {
      adjoint += uses.later.of(factors, adjoints);
    } else {
      for (std::size_t at = further_starts_[uses.later.factor]; at < further_starts_[uses.later.factor + 1]; ++at) {
        adjoint += further_uses_[at].of(factors, adjoints);
      }
    }
    adjoints[place] = adjoint;
  }
}

void SharedReplay::find_slopes_of_run(const Tape& tape, std::size_t number) {
  const std::size_t begin = number > 0 ? tape.runs[number - 1].end : Tape::first_node;
  double by_first = 0;
  double by_second = 0;
  for (std::size_t node = tape.runs[number].end; node-- > begin;) {
    const Inputs& inputs = inputs_[place_of_[node]];
    const double own = adjoints_[place_of_[node]];
    by_first += own * nodes_[inputs.first];
    by_second += inputs.second.weight * own * nodes_[inputs.second.node];
  }
  slopes_of_runs_[2 * number] = by_first;
  slopes_of_runs_[2 * number + 1] = by_second;
}

double SharedReplay::run(const HostExecution& host, std::size_t least_share, const Tape& tape,
                         std::span<const double> factors, std::span<double> slopes) {
  const auto share = [&](std::size_t begin, std::size_t end, std::size_t nodes, const auto& work) {
    const std::size_t workers = std::clamp<std::size_t>(nodes / least_share, 1, host.threads);
    host.run("coset::replay::level", static_cast<int>(workers), [&](int worker) {
      work(begin + (end - begin) * worker / workers, begin + (end - begin) * (worker + 1) / workers);
    });
  };
  const auto share_level = [&](std::size_t level, auto find) {
    const std::size_t begin = level_starts_[level];
    const std::size_t end = level_starts_[level + 1];
    share(begin, end, end - begin, [&](std::size_t from, std::size_t to) { (this->*find)(from, to, factors.data()); });
  };
  const std::size_t levels = level_starts_.size() - 1;
  for (std::size_t level = 0; level < levels; ++level) share_level(level, &SharedReplay::find_nodes);
  if (slopes.empty()) return tape.scale * nodes_[result_];

  for (std::size_t level = levels; level-- > 0;) share_level(level, &SharedReplay::find_adjoints);
  share(Tape::first_node, tape.size(), tape.size(), [&](std::size_t from, std::size_t to) {
    const auto run_at = [&](std::size_t node) -> std::size_t {
      return std::ranges::upper_bound(tape.runs, node, {}, &NodeRun::end) - tape.runs.begin();
    };
    for (std::size_t number = run_at(from), end = run_at(to); number < end; ++number) find_slopes_of_run(tape, number);
  });
  std::ranges::fill(slopes, 0);
  for (std::size_t number = tape.runs.size(); number-- > 0;) {
    const NodeRun run = tape.runs[number];
    slopes[run.first_factor] += slopes_of_runs_[2 * number];
    if (run.second_factor != NodeRun::no_factor) slopes[run.second_factor] += slopes_of_runs_[2 * number + 1];
  }
  return tape.scale * nodes_[result_];
}

}  // namespace coset::detail
