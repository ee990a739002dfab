#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/communicator.hpp>
#include <coset/simulation/complex_pauli_sum.hpp>
#include <coset/simulation/pauli_sum.hpp>
#include <coset/simulation/product_state.hpp>
#include <coset/simulation/propagate_workspace.hpp>
#include <coset/simulation/propagated_sum.hpp>
#include <coset/simulation/symmetry.hpp>

#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace coset {

namespace detail {
class Checkpointer;
}

/// What the ranks of a run have sent each other since it started or resumed, summed over all of them. It is all zero on
/// one rank. docs/clusters.md explains the words.
struct ExchangeReport {
  std::uint64_t bytes_sent = 0;
  std::uint64_t rows_sent = 0;
  std::uint64_t rows_exported = 0;   ///< the part of `rows_sent` that went the export way
  std::uint64_t rows_premerged = 0;  ///< that were not sent, because the sender summed them first
  std::uint64_t fallbacks = 0;       ///< positions that were too large to premerge
  std::uint64_t rounds = 0;          ///< exchanges, however many chunks each took
  std::uint64_t fullest_rank = 0;    ///< the most terms that one rank holds now

  // Each time is that of the rank that took longest.
  double packing_seconds = 0;
  double premerge_seconds = 0;  ///< to emit exported rows, merged or not
  double waiting_seconds = 0;   ///< for messages and for other ranks, within exchanges
  double receiving_seconds = 0;
};

/// What an uncertainty rests on. docs/accuracy.md says how often an estimate covers the error.
enum class UncertaintyKind : std::uint8_t {
  none,      ///< PropagateOptions::uncertainty is off, and the uncertainty is NaN
  bound,     ///< it follows from what was dropped, and always holds
  estimate,  ///< it follows from coarser runs
  range,     ///< there is no evidence, so it reaches the far end of the values that the observable can have
};

/// For one term c P of PropagateOptions::overlap_strings, c times the sum's coefficient of P. Other numbers
/// with an uncertainty have the same form.
struct Overlap {
  double value = 0;
  double uncertainty = std::numeric_limits<double>::quiet_NaN();
  UncertaintyKind uncertainty_kind = UncertaintyKind::none;
};

/// Where a run stands after a whole number of repeats. Everything but `value` and `terms` counts from its start.
struct StepReport {
  double value = 0;              ///< the expectation value
  std::uint64_t terms = 0;       ///< in the sum
  double dropped_l1 = 0;         ///< bounds the error: the magnitudes of all coefficients dropped, as they can count
  double dropped_l2 = 0;         ///< the root of the sum of the squares of those coefficients
  double seconds = 0;            ///< of planning and propagation
  std::uint64_t peak_bytes = 0;  ///< the most that counted against the budget of the memory where the terms lie
  double cutoff = 0;             ///< the one in force, which differs from the one asked for only under `raise_cutoff`
  ExchangeReport exchange = {};

  /// How far truncation may have moved `value` from the exact one.
  double uncertainty = std::numeric_limits<double>::quiet_NaN();
  UncertaintyKind uncertainty_kind = UncertaintyKind::none;
  /// The work so far: how often a term has met a rotation or a matrix that changes it. It is the same on every back
  /// end.
  std::uint64_t meetings = 0;
  /// Under the guided rule, the part of `value` that stands for the terms that were dropped.
  double mended = 0;
  std::vector<Overlap> overlaps = {};
  /// Noise and a symmetry change the size of a sum, so `dropped_l2` must be compared with this: the L2 norm of the sum,
  /// less the multiple of the identity that it started with. It is NaN unless the run has either, and has dropped
  /// something.
  double norm_left = std::numeric_limits<double>::quiet_NaN();

  // Each of these is empty unless the run asks for it.
  std::vector<Overlap> correlator = {};     ///< its real and its imaginary part
  std::vector<Overlap> otoc = {};           ///< for each qubit
  std::vector<Overlap> log_partition = {};  ///< in imaginary time, one number: ln tr exp(-beta H)
};

/// Where a run stands between two passes over the sum.
struct Progress {
  std::size_t steps_done = 0;
  double fraction = 0;  ///< of the gates of all repeats
  std::uint64_t terms = 0;
  /// The share of its memory budget that this rank's terms need. Near 1, the run is about to outgrow it. A report's
  /// `peak_bytes` does not tell this, since a run takes more memory while it can.
  double fullness = 0;
};

enum class Direction : std::uint8_t {
  heisenberg,   ///< the sum is an observable, and goes from the last gate to the first
  schrodinger,  ///< the sum is a density operator, or a part of one, and goes from the first gate to the last
};

/// Which terms the cutoff drops. docs/concepts.md defines both rules.
enum class TruncationRule : std::uint8_t {
  plain,   ///< those with small coefficients
  guided,  ///< those that are unlikely to count in the value; what they would have added is estimated
};

/// The operator V on each qubit that an out-of-time-order correlator is for.
enum class Otoc : std::uint8_t { none, x, y, z };

/// How ranks take a sum through a window of gates.
enum class Exchange : std::uint8_t {
  automatic,    ///< for each window, the way that sends fewer bytes
  regroup,      ///< terms that can meet go to one rank first
  export_rows,  ///< terms stay, and what each gate makes of them for another rank is sent
};

/// Designated initializers must follow the order of the fields: the repeats, truncation, the state and the gates,
/// memory and checkpoints, ranks, and callbacks.
struct PropagateOptions {
  /// How many times the circuit is applied; at least 1.
  std::size_t repeat = 1;

  /// After each gate, terms with |coefficient| <= cutoff are dropped.
  double cutoff = 1e-12;
  /// After each gate, terms that act on more qubits than this are dropped.
  std::optional<std::size_t> max_weight = {};
  /// For fermions: after each gate, products of more Majorana operators than the first, or on more modes than the
  /// second, are dropped. One that has both operators of each of its modes stays. Neither can be combined with
  /// `max_weight`, or with gates that depend on a measurement. docs/fermions.md has the details.
  std::optional<std::size_t> max_length = {};
  std::optional<std::size_t> max_support = {};
  /// Only this many terms, the largest, are kept: at the start, after each `max_terms_interval` gates of a repeat, and
  /// at its end. Cliffords and Pauli channels add no terms, and are not counted. Ties go by a fixed hash of the string.
  std::optional<std::uint64_t> max_terms = {};
  std::size_t max_terms_interval = 16;
  /// A guided run aims at the value of its last repeat. It reports no other, and its sum is empty. It cannot be
  /// combined with `overlap_strings`, `on_sum`, a gradient or the Schrodinger direction.
  TruncationRule rule = TruncationRule::plain;
  /// The guided rule multiplies a coefficient by this, for each factor that `state` gives no value, before it compares
  /// it with the cutoff. It is over 0 and at most 1.
  double guide_factor = 0.5;
  /// Whether coarser runs follow the run, to estimate its error. The callbacks come before those, so their reports have
  /// only the bound or the range.
  bool uncertainty = true;
  /// Each report gives the sum's overlap with each of these terms.
  PauliSum overlap_strings = {};
  /// If this B has terms, each report gives the expectation value of A B, where A is the sum so far. B acts after the
  /// preparation. Each pair of its terms costs two copies of the sum. docs/dynamics.md has the uses.
  ComplexPauliSum correlator = {};
  /// Each report gives tr([A, V]^H [A, V]) / 2^n for V on each qubit in turn, where A is the sum so far.
  Otoc otoc = Otoc::none;

  /// The value is the sum's expectation in this state. In the Heisenberg direction, the circuit starts from it.
  ProductState state = {};
  /// A circuit that is applied once to `state`, before anything else. Each value and its dropped norms then come from a
  /// copy of the sum that was taken through it; `terms` and the final sum do not.
  std::optional<Circuit> prepare = {};
  Direction direction = Direction::heisenberg;
  /// For zero-noise extrapolation: each noise channel exp(L) acts as exp(noise_scale L). Resets, measurements, jumps
  /// and a Channel::unitary that stands as a gate are not noise. docs/noise_models.md says what is refused.
  double noise_scale = 1;
  /// Whether each defined gate on one or two qubits is applied as one matrix, with one truncation after it.
  bool dense_gates = false;
  /// Whether rotations are merged, and gates move past those that they commute with, into layers. That speeds up
  /// transpiled circuits. The circuit stays the same operation, but truncation follows the new order and drops other
  /// terms.
  bool reorder = false;
  /// Permutations of the qubits that change neither the circuit, the preparation nor the state, which is checked.
  /// Before each repeat, terms that their products map onto each other are merged. Such a run gives only values, and
  /// its sum is empty. docs/dynamics.md has the limits.
  std::vector<Permutation> symmetry = {};

  /// The most bytes for the terms, their scratch, the inputs and the plan. It holds for the host and for a GPU, each on
  /// its own. The default is 80% of what is free there.
  std::optional<std::uint64_t> memory_budget = {};
  /// Whether a run that reaches the memory budget raises its cutoff as far as it must, and goes on. From then on, its
  /// results depend on the back end and the thread count.
  bool raise_cutoff = false;
  /// Where the run takes device memory from, and leaves it for the next.
  PropagateWorkspace* workspace = nullptr;
  /// A CheckpointFile (io/checkpoint_file.hpp) that `propagate` saves to, and may resume from. A run that resumes first
  /// calls `on_step`, but not `on_sum`, for the repeats that were finished before.
  detail::Checkpointer* checkpoint = nullptr;
  /// The form of `propagate` that takes a PropagatedSum sets this. Leave it alone.
  const detail::StoredSum* earlier_sum = nullptr;

  /// The ranks that share the sum. All make the same call, with the same arguments but for the callbacks, and get the
  /// same reports. If it throws on one, it throws on all. `memory_budget` and `peak_bytes` are totals over them.
  Communicator communicator = {};
  Exchange exchange = Exchange::automatic;
  /// Whether a rank sums the rows that a channel makes for one key before it exports them. That changes their rounding.
  bool premerge = true;

  /// Called after each repeat, on the calling thread. An exception from it ends the run.
  std::function<void(const StepReport&)> on_step = {};
  /// Called after each pass over the sum, in the same way.
  std::function<void(const Progress&)> on_progress = {};
  /// Called after `on_step`, with the sum where it lies. The sum and its copies expire when the call returns.
  std::function<void(const StepReport&, const PropagatedSum&)> on_sum = {};
  /// A flag that a signal handler or another thread may set. The run then throws RunStopped within moments, and
  /// saves nothing. To save it first, use CheckpointOptions::stop.
  const std::atomic<bool>* stop = nullptr;
  /// Called by `expectation_values` with the reports that it will return for an observable, before it begins the next.
  std::function<void(const std::vector<StepReport>&)> on_observable = {};
};

/// The report of the last repeat, with those of all repeats and the final sum.
struct PropagateResult : StepReport {
  std::vector<StepReport> steps;
  PropagatedSum sum;
};

/// PropagateOptions::stop was set.
class RunStopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The run outgrew the memory budget. `what()` says where, and what to try.
class MemoryBudgetExceeded : public std::runtime_error {
 public:
  MemoryBudgetExceeded(const std::string& message, std::vector<StepReport> steps, double suggested_cutoff);

  /// The repeats that were finished.
  const std::vector<StepReport>& steps() const { return steps_; }

  /// A cutoff at which the whole run is expected to fit, or 0 if the inputs and the plan alone do not.
  double suggested_cutoff() const { return suggested_cutoff_; }

 private:
  std::vector<StepReport> steps_;
  double suggested_cutoff_;
};

/// Pushes `observable` through `circuit` and reads off its expectation value. docs/concepts.md gives the
/// truncation rule. Terms, value and dropped norms are the same, bit for bit, on every space and thread count.
///
/// `space` is an instance of Kokkos::Serial, or of Kokkos's default host or default execution space. All work runs on
/// it, and is finished on return.
///
/// Throws std::invalid_argument, before any work, if the observable or the state does not fit the circuit's qubits or
/// an option is out of range. Throws MemoryBudgetExceeded at the budget.
template <class Space>
PropagateResult propagate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                          const PropagateOptions& options = {});

namespace detail {

/// If a run can start from a copy of `sum` where that lies, this points `options` to it, and returns the observable
/// that the first run started from.
std::optional<PauliSum> go_on_in_place(const PropagatedSum& sum, const Circuit& circuit, PropagateOptions& options);

/// The terms in host memory, with the norms that their run dropped.
PauliSum as_observable(const PropagatedSum& sum);

}  // namespace detail

/// Goes on from the sum of an earlier run, which stays as it is. Values and dropped norms are those of one longer run.
///
/// The sum is copied where it lies. It goes through host memory only for a checkpoint, the guided rule, another number
/// of ranks or a new fermionic limit, or if its run was in imaginary time or had damping in the Schrodinger direction.
/// The uncertainty then includes all that the earlier run dropped.
template <class Space, std::same_as<PropagatedSum> Sum>
PropagateResult propagate(const Space& space, const Circuit& circuit, const Sum& sum, PropagateOptions options = {}) {
  const std::optional<PauliSum> first = detail::go_on_in_place(sum, circuit, options);
  return propagate(space, circuit, first ? *first : detail::as_observable(sum), options);
}

/// For each observable, the reports that `propagate` would give. The circuit is planned once. Small runs get a
/// host thread each, also beside a GPU, and of the others only one is held at a time. Callbacks are called for each
/// observable in turn. All observables are checked before any work.
template <class Space>
std::vector<std::vector<StepReport>> expectation_values(const Space& space, const Circuit& circuit,
                                                        const std::vector<PauliSum>& observables,
                                                        const PropagateOptions& options = {});

namespace detail {

/// One of the lists of numbers in a StepReport. Files and results call it `name`, and its uncertainties and their kinds
/// `prefix` followed by "_uncertainty" and "_uncertainty_kind".
struct NumberList {
  const char* name;
  const char* prefix;
  std::vector<Overlap> StepReport::* field;
};

inline constexpr std::array<NumberList, 4> number_lists = {
    {{"overlaps", "overlap", &StepReport::overlaps},
     {"correlator", "correlator", &StepReport::correlator},
     {"otoc", "otoc", &StepReport::otoc},
     {"log_partition", "log_partition", &StepReport::log_partition}}};

/// Describes one field of PropagateOptions that is a switch, an unsigned count, a real number that is not negative, an
/// enumeration, or a std::optional of one of these. run/options.hpp makes a list of the rows.
struct OptionRow {
  enum Trait : unsigned {
    in_identity = 1,         ///< a checkpoint is resumed only with the same value
    is_saved = 2,            ///< result files and Python's `settings` record it
    is_inspected = 4,        ///< `coset inspect` shows it
    not_with_gradient = 8,   ///< `differentiate` refuses any value but the default
    not_in_ladder = 16,      ///< `converge` does not take it, since it sets the truncation itself
    only_for_circuits = 32,  ///< `coset evolve` has no flag for it
    is_size = 64,            ///< it counts bytes, and may be written like "8G"
    defines_result = in_identity | is_saved | is_inspected,
  };

  std::string name;  ///< of the keyword in Python, and of the attribute in files
  unsigned traits = 0;
  std::string value_name = {};  ///< what the command's help calls the value
  /// The help of the flag, where "{}" stands for the default. The flag is the name with dashes, and starts with "--no-"
  /// for a switch that is on by default. A row without help gets no flag of its own.
  std::string help = {};
  std::uint64_t least = 0;                ///< the smallest count
  std::uint64_t most = 1'000'000'000;     ///< the largest count that the flag takes
  std::vector<std::string> choices = {};  ///< the names of an enumeration's values, in their order
  std::string needs = {};                 ///< an option without which this one has no effect
  std::string gradient_advice = {};       ///< ends the command's message if it is combined with --gradient
};

/// The table of options: calls `visit` with a pointer to each field and its row. Flags, keywords, range checks, the
/// settings of result files, the identity of checkpoints and the comparison between ranks all come from it.
template <class Visit>
void for_each_option(const Visit& visit) {
  using Options = PropagateOptions;
  using Row = OptionRow;
  visit(&Options::repeat, Row{.name = "repeat",
                              .traits = Row::defines_result | Row::only_for_circuits,
                              .value_name = "N",
                              .help = "Apply the circuit N times, and report after each (default {})",
                              .least = 1});
  visit(&Options::cutoff, Row{.name = "cutoff",
                              .traits = Row::defines_result | Row::not_in_ladder,
                              .value_name = "E",
                              .help = "After each gate, drop terms with |coefficient| <= E (default {})"});
  visit(&Options::max_weight, Row{.name = "max_weight",
                                  .traits = Row::defines_result,
                                  .value_name = "W",
                                  .help = "After each gate, drop terms on more than W qubits (default: no limit)"});
  visit(&Options::max_length,
        Row{.name = "max_length",
            .traits = Row::defines_result,
            .value_name = "L",
            .help = "For fermions, drop terms of more than L Majorana operators (default: no limit)"});
  visit(&Options::max_support, Row{.name = "max_support",
                                   .traits = Row::defines_result,
                                   .value_name = "S",
                                   .help = "For fermions, drop terms on more than S modes (default: no limit)"});
  visit(&Options::max_terms, Row{.name = "max_terms",
                                 .traits = Row::defines_result | Row::not_with_gradient | Row::not_in_ladder,
                                 .value_name = "N",
                                 .help = "At intervals, keep only the N largest terms (default: no limit)",
                                 .least = 1,
                                 .most = 1'000'000'000'000'000,
                                 .gradient_advice = "; truncate with --cutoff or --max-weight"});
  visit(&Options::max_terms_interval,
        Row{.name = "max_terms_interval",
            .traits = Row::in_identity | Row::is_saved | Row::not_in_ladder,
            .value_name = "G",
            .help = "Apply --max-terms after each G gates that can add terms (default {})",
            .least = 1,
            .needs = "max_terms"});
  visit(&Options::rule, Row{.name = "rule",
                            .traits = Row::defines_result | Row::not_with_gradient | Row::not_in_ladder,
                            .value_name = "NAME",
                            .help = "plain (default), or guided to spend the work on the last value alone",
                            .choices = {"plain", "guided"}});
  visit(&Options::guide_factor,
        Row{.name = "guide_factor",
            .traits = Row::in_identity | Row::is_saved | Row::not_in_ladder,
            .value_name = "F",
            .help = "With --rule guided, what each X or Y of a term multiplies its size by (default {})",
            .needs = "rule"});
  visit(&Options::otoc, Row{.name = "otoc",
                            .traits = Row::in_identity | Row::is_saved | Row::not_with_gradient | Row::not_in_ladder,
                            .value_name = "X|Y|Z",
                            .help = "After each step, report the squared commutator with this operator on each qubit",
                            .choices = {"none", "X", "Y", "Z"}});
  visit(&Options::uncertainty, Row{.name = "uncertainty",
                                   .traits = Row::not_in_ladder,
                                   .help = "Make no coarser runs to estimate the error, and report no uncertainty"});
  // The command sets the next two with one flag, --max-memory.
  visit(&Options::memory_budget, Row{.name = "memory_budget", .traits = Row::is_saved | Row::is_size});
  visit(&Options::raise_cutoff,
        Row{.name = "raise_cutoff",
            .traits = Row::in_identity | Row::is_saved | Row::not_with_gradient | Row::not_in_ladder});
  visit(&Options::direction, Row{.name = "direction",
                                 .traits = Row::defines_result | Row::not_with_gradient,
                                 .value_name = "NAME",
                                 .help = "heisenberg (default), or schrodinger to push a density operator forwards",
                                 .choices = {"heisenberg", "schrodinger"}});
  visit(&Options::noise_scale,
        Row{.name = "noise_scale",
            .traits = Row::defines_result,
            .value_name = "S",
            .help = "Raise each noise channel to the power S, for zero-noise extrapolation (default {})"});
  visit(&Options::dense_gates, Row{.name = "dense_gates",
                                   .traits = Row::defines_result | Row::not_with_gradient | Row::only_for_circuits,
                                   .help = "Apply each defined gate on one or two qubits as one matrix",
                                   .gradient_advice = ": a matrix has no angles"});
  visit(&Options::reorder,
        Row{.name = "reorder",
            .traits = Row::defines_result,
            .help = "Move gates past those that they commute with, into layers; this changes what is truncated"});
  visit(&Options::exchange,
        Row{.name = "exchange",
            .value_name = "WAY",
            .help = "On many ranks: regroup, export, or auto for whichever sends fewer bytes (default)",
            .choices = {"auto", "regroup", "export"}});
  visit(&Options::premerge,
        Row{.name = "premerge",
            .help = "Export each row that a channel makes, without first summing those with one key"});
}

}  // namespace detail
}  // namespace coset
