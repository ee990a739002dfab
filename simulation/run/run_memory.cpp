#include <coset/core/free_memory.hpp>
#include <coset/core/wording.hpp>
#include <coset/simulation/run/checkpointer.hpp>
#include <coset/simulation/run/run_memory.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

namespace coset::detail {
namespace {

/// A Circuit takes about this much for a gate, and the plan and a run together for numbering a qubit.
constexpr std::uint64_t bytes_per_gate = 64;
constexpr std::uint64_t bytes_per_qubit = 96;

std::uint64_t default_share(std::uint64_t free_bytes, int ranks) { return default_budget(free_bytes) / ranks; }

/// A run holds a sorted and a truncated copy of one observable at a time.
std::uint64_t input_bytes(const Circuit& circuit, std::span<const PauliSum> observables,
                          const PropagateOptions& options) {
  std::uint64_t all = 0;
  std::uint64_t largest = 0;
  for (const PauliSum& observable : observables) {
    std::uint64_t own = 0;
    for (std::size_t term = 0; term < observable.size(); ++term) own += 16 + observable.string(term).size_bytes();
    all += own;
    largest = std::max(largest, own);
  }
  // The default budget is of what the caller's own objects have left free.
  if (!options.memory_budget) return 3 * largest;
  return 3 * largest + all + (circuit.size() + (options.prepare ? options.prepare->size() : 0)) * bytes_per_gate;
}

void check_thermal(const RunPlan& plan, const PropagateOptions& options) {
  constexpr double most_log_gain = 900;  // a coefficient must stay finite
  const auto refuse_if = [&](bool is_set, const std::string& what) {
    if (is_set) throw std::invalid_argument("imaginary time cannot be combined with " + what);
  };
  refuse_if(plan.prepare && (plan.prepare->log_factor || plan.is_thermal()), "a preparation");
  if (!plan.is_thermal()) return;
  refuse_if(plan.differentiates, "a gradient");
  refuse_if(plan.symmetry.has_value(), "a symmetry");
  refuse_if(options.checkpoint != nullptr, "a checkpoint");
  refuse_if(options.rule == TruncationRule::guided, "the guided rule");
  refuse_if(options.direction == Direction::schrodinger, "a direction");
  refuse_if(!options.correlator.empty() || options.otoc != Otoc::none, "correlators");
  refuse_if(options.earlier_sum != nullptr, "the sum of an earlier run");
  if (plan.step.log_gain > most_log_gain)
    throw std::invalid_argument("a step in imaginary time is so long that the sum could overflow; take more steps");
}

void stop_if_asked(const PropagateOptions& options) {
  if (options.stop != nullptr && *options.stop) throw RunStopped("the run was stopped while it was planned");
  if (options.checkpoint != nullptr) options.checkpoint->stop_if_asked();
}

/// The advice assumes that, at a fixed cutoff, the number of terms grows no faster than this power of the depth.
constexpr double growth_exponent = 9;

/// The least of 1, 2 and 5 times a power of ten that is at least `value`, as it would be read from its decimal
/// spelling.
double round_up(double value) {
  const std::string power = std::to_string(static_cast<int>(std::floor(std::log10(value))));
  double rounded = value;
  for (const char* digits : {"1e", "2e", "5e", "10e"}) {
    rounded = std::strtod((digits + power).c_str(), nullptr);
    if (rounded >= value) break;
  }
  return rounded;
}

/// The smallest magnitude among the `count` largest terms of all ranks, rounded up by at most a 32nd. It is 0 if there
/// are no more terms than that. The store's own selection needs memory, which has just run out, so this only counts.
double least_of_largest(const TermStore& store, std::uint64_t count) {
  constexpr int ignored_bits = 47;
  std::vector<std::uint64_t> counts(std::size_t{1} << (63 - ignored_bits));
  const RowShape format = store.format();
  store.visit_rows([&](std::span<const Word> rows) {
    for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
      ++counts[bit_cast<Word>(magnitude(format.value(&rows[at]))) >> ignored_bits];
    }
  });
  store.ranks().add(counts);
  Word least = counts.size();
  while (least > 0 && counts[least - 1] <= count) count -= counts[--least];
  return bit_cast<double>(least << ignored_bits);
}

}  // namespace

RunMemory::RunMemory(const Backend& backend, const PropagateOptions& options)
    : options_(options), ranks_(Ranks::of(options.communicator)), ranks_on_host_(ranks_.count_sharing(0)) {
  const int sharing = ranks_.size() > 1 ? ranks_.count_sharing(backend.memory_name()) : 1;
  const std::uint64_t own = options.memory_budget ? *options.memory_budget / ranks_.size()
                                                  : default_share(backend.free_bytes(options.workspace), sharing);
  terms_ = std::make_shared<MemoryBudget>(ranks_.least(own));
  if (backend.is_on_host) host_ = terms_;
}

RunPlan RunMemory::plan(const Circuit& circuit, std::span<const PauliSum> observables, Purpose purpose) {
  // A gradient may have a second plan.
  const std::uint64_t before = held_ > 0 ? held_ : input_bytes(circuit, observables, options_);
  std::optional<RunPlan> plan;
  try {
    ranks_.together([&] {
      hold(before);
      const Meter meter([&](std::uint64_t bytes) {
        if (bytes > uncounted_bytes) stop_if_asked(options_);
        hold(before + bytes);
      });
      const bool is_backwards = options_.direction == Direction::heisenberg;
      const auto from_runs = std::ranges::count_if(observables, &PauliSum::is_from_run);
      const bool may_merge =
          !options_.reorder || options_.checkpoint == nullptr || !options_.checkpoint->resumes_unmerged();
      plan.emplace(circuit, options_, purpose, is_backwards && std::cmp_equal(from_runs, observables.size()),
                   may_merge);
      check_thermal(*plan, options_);
      if (from_runs > 0 && plan->step.has_final_measurements) {
        throw std::invalid_argument(
            is_backwards
                ? "the circuit's last measurements are final for one observable, but not for "
                  "another that is the sum of a run; give each a run of its own"
                : "the run that this sum is from may have taken its last measurements as "
                  "final, so they are missing; run all steps at once, with more repeats, or delete the measurements");
      }
      hold(before + meter.bytes() + plan->numbering.size() * bytes_per_qubit);
    });
  } catch (const std::bad_alloc&) {
    throw MemoryBudgetExceeded(
        fmt::format("the observable and the circuit of {}, with its plan, need more than the memory budget of {}{}. No "
                    "cutoff helps: give a larger budget, or write one step of the circuit and repeat it.",
                    counted(circuit.size(), "gate"), size_text(host().limit()),
                    ranks_.size() > 1 ? " on each rank" : ""),
        {}, 0);
  }
  return std::move(*plan);
}

std::string RunMemory::describe_budget() const {
  std::string text = "the memory budget of " + size_text(terms_->limit() * ranks_.size());
  if (ranks_.size() > 1) text += fmt::format(" ({} on each of {} ranks)", size_text(terms_->limit()), ranks_.size());
  if (host_ && host_ != terms_) text += ", or that of " + size_text(host_->limit()) + " on the host";
  return text;
}

MemoryBudget& RunMemory::host() {
  if (!host_) {
    const std::uint64_t free = default_share(free_host_bytes(), ranks_on_host_);
    host_ = std::make_shared<MemoryBudget>(options_.memory_budget ? std::min(free, terms_->limit()) : free);
  }
  return *host_;
}

void RunMemory::hold(std::uint64_t bytes) {
  claim_ = {};
  held_ = bytes;
  if (bytes > uncounted_bytes) claim_ = host().claim(bytes - uncounted_bytes);
}

double advise_cutoff(const TermStore& store, double cutoff, double norm, double fraction) {
  const double room = std::max(1.0, static_cast<double>(store.most_terms(store.key_words())) * 0.6);

  // The norm never grows, so at any depth fewer than (norm / cutoff)^2 terms are over the cutoff.
  const double safe = norm / std::sqrt(room);

  // Often far less will do: keep only as many of the present terms as leaves them room to multiply.
  const auto affordable = static_cast<std::uint64_t>(room * std::pow(fraction, growth_exponent));
  const double likely = least_of_largest(store, affordable);
  return round_up(std::max({likely == 0 ? safe : std::min(safe, likely), 2 * cutoff, 1e-300}));
}

}  // namespace coset::detail
