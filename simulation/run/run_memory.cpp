#include <coset/core/free_memory.hpp>
#include <coset/core/wording.hpp>
#include <coset/simulation/run/checkpointer.hpp>
#include <coset/simulation/run/run_memory.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace coset::detail {
namespace {

/// A Circuit takes about this much for a gate, and the plan and a run together for numbering a qubit.
constexpr std::uint64_t bytes_per_gate = 64;
constexpr std::uint64_t bytes_per_qubit = 96;

std::uint64_t default_share(std::uint64_t free_bytes, int ranks) { return free_bytes / 5 * 4 / ranks; }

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

void stop_if_asked(const PropagateOptions& options) {
  if (options.stop != nullptr && *options.stop) throw RunStopped("the run was stopped while it was planned");
  if (options.checkpoint != nullptr) options.checkpoint->stop_if_asked();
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

RunPlan RunMemory::plan(const Circuit& circuit, std::span<const PauliSum> observables, bool differentiates) {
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
      plan.emplace(circuit, options_, differentiates, is_backwards && std::cmp_equal(from_runs, observables.size()));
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

}  // namespace coset::detail
