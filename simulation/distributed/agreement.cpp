#include <coset/simulation/distributed/agreement.hpp>
#include <coset/simulation/engine/run_traits.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace coset::detail {
namespace {

void add_segment(Digest& digest, const Segment& segment) {
  const auto add_string = [&](const PackedPauli& string) {
    digest.add(static_cast<Word>(string.phase));
    string.for_each_set_bit([&](Bit bit) { digest.add(bit); });
  };
  for (const Operation& operation : segment.operations) {
    if (operation.is_idle()) continue;
    std::ranges::for_each(operation.strings(), add_string);
    digest.add(bit_cast<Word>(operation.cos) ^ mix_bits(bit_cast<Word>(operation.sin)));
    if (!operation.channel) continue;
    for (const double value : operation.channel->values) digest.add(bit_cast<Word>(value));
  }
  for (const BitImage& changed : segment.clifford) {
    digest.add(changed.bit);
    add_string(changed.image);
  }
}

Word digest_of_options(const PropagateOptions& options) {
  Digest digest;
  for (const Word word :
       std::initializer_list<Word>{options.repeat, bit_cast<Word>(options.cutoff), options.max_weight.value_or(-1),
                                   options.memory_budget.value_or(-1), options.max_terms.value_or(0),
                                   options.max_terms_interval, options.raise_cutoff, options.checkpoint != nullptr,
                                   static_cast<Word>(options.exchange), options.premerge}) {
    digest.add(word);
  }
  for (std::size_t qubit = 0; qubit < options.state.size(); ++qubit) {
    const auto [x, y, z] = options.state[qubit];
    for (const double component : {x, y, z}) digest.add(bit_cast<Word>(component));
  }
  return digest.value();
}

}  // namespace

std::uint64_t digest_of_plan(const RunPlan& plan) {
  Digest digest;
  for (const CircuitPlan* circuit :
       {&plan.step, plan.followed_step ? &*plan.followed_step : nullptr, plan.prepare ? &*plan.prepare : nullptr}) {
    if (circuit == nullptr) continue;
    for (const Stage& stage : circuit->stages) {
      for (const Segment& segment : stage.forward) add_segment(digest, segment);
    }
  }
  for (const std::int64_t name : qubit_names(plan.numbering)) digest.add(static_cast<Word>(name));
  return digest.value();
}

void check_same_run(const Backend& backend, const RunPlan& plan, std::span<const PauliSum> observables,
                    const PropagateOptions& options) {
  const Ranks& ranks = Ranks::of(options.communicator);
  if (ranks.size() == 1) return;
  Digest of_observables;
  for (const PauliSum& observable : observables) of_observables.add(std::stoull(digest_of(observable)));
  constexpr std::array nouns{"circuit", "observable", "options", "back end"};
  const std::vector<Word> all = ranks.gather(std::array<Word, nouns.size()>{
      digest_of_plan(plan), of_observables.value(), digest_of_options(options), backend.is_tiled});
  for (std::size_t at = nouns.size(); at < all.size(); ++at) {
    if (all[at] == all[at % nouns.size()]) continue;
    throw std::invalid_argument("all ranks must be given the same " + std::string(nouns[at % nouns.size()]) +
                                ", but ranks 0 and " + std::to_string(at / nouns.size()) + " were not");
  }
}

}  // namespace coset::detail
