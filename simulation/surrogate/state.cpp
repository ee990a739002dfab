#include <coset/core/free_memory.hpp>
#include <coset/core/wording.hpp>
#include <coset/simulation/run/calls.hpp>
#include <coset/simulation/run/run_memory.hpp>
#include <coset/simulation/surrogate/recorder.hpp>
#include <coset/simulation/surrogate/state.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace coset {
namespace detail {
namespace {

std::size_t parameters_of_preparation(const PropagateOptions& options) {
  return options.prepare ? options.prepare->parameters().size() : 0;
}

std::vector<double> values_of(std::span<const Parameter> parameters) {
  std::vector<double> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) values.push_back(parameter.value);
  return values;
}

void check(const SurrogateSource& source) {
  check_run(source.circuit, {&source.observable, 1}, source.options);
  check_gradient_options(source.options, "a surrogate");
  if (Ranks::of(source.options.communicator).size() > 1)
    throw std::invalid_argument("a surrogate is for one process; give each rank its own sets of parameters");
  if (const double radius = source.surrogate_options.radius; !(radius > 0 && radius <= 1))
    throw std::invalid_argument("the radius must be over 0 and at most 1");
  const auto is_known = [&](const Expression& argument) { return argument.parameters() <= source.parameters.size(); };
  if (source.arguments.size() != parameters_of_preparation(source.options) + source.circuit.parameters().size() ||
      !std::ranges::all_of(source.arguments, is_known))
    throw std::invalid_argument("the surrogate's parameters do not fit its circuit");
}

/// Gives no number to an angle that the tape does not use, so that it costs no time.
AngleMap keep_used_angles(const AngleMap& map, Tape& tape) {
  AngleMap used{map.parameters, map.formulas};
  std::vector<std::uint32_t> cosines(map.size());
  for (NodeRun& run : tape.runs) {
    for (std::uint32_t* factor : {&run.first_factor, &run.second_factor}) {
      if (*factor == 0 || *factor == NodeRun::no_factor) continue;
      const std::size_t angle = (*factor - 1) / 2;
      if (cosines[angle] == 0) cosines[angle] = cosine_factor(used.append(map, angle));
      *factor += cosines[angle] - cosine_factor(angle);
    }
  }
  return used;
}

}  // namespace

void set_factors(std::span<const double> angles, double* factors, std::size_t stride) {
  factors[0] = 1;
  for (std::size_t angle = 0; angle < angles.size(); ++angle) {
    const double value = angles[angle];
    factors[cosine_factor(angle) * stride] = std::cos(value);
    factors[(cosine_factor(angle) + 1) * stride] = std::sin(value);
  }
}

void set_angle_slopes(const double* factors, const double* slopes, std::size_t stride, double scale,
                      std::span<double> by_angle) {
  for (std::size_t angle = 0; angle < by_angle.size(); ++angle) {
    const std::size_t cosine = cosine_factor(angle) * stride;
    by_angle[angle] = scale * (factors[cosine] * slopes[cosine + stride] - factors[cosine + stride] * slopes[cosine]);
  }
}

SurrogateState::SurrogateState(SurrogateSource source, std::optional<Recording> recording)
    : source_(std::move(source)) {
  check(source_);
  recording_ = recording ? std::move(*recording) : make_recording(values_of(source_.parameters));
}

void SurrogateState::find_angles(const AngleMap& map, std::span<const double> values, std::span<double> angles) const {
  if (values.size() != source_.parameters.size()) {
    throw std::invalid_argument("the surrogate has " + counted(source_.parameters.size(), "parameter") + ", but got " +
                                counted(values.size(), "value"));
  }
  for (std::size_t position = 0; position < values.size(); ++position) {
    if (std::isfinite(values[position])) continue;
    throw std::invalid_argument("the parameter " + in_quotes(source_.parameters[position].name) +
                                " must be a finite number");
  }
  if (map.evaluate(values, angles)) return;
  const auto bad = std::ranges::find_if_not(angles, [](double angle) { return std::isfinite(angle); }) - angles.begin();
  std::vector<std::string> places;
  for (const std::size_t position : map.parameters_of(bad))
    places.push_back(fmt::format("{} = {}", in_quotes(source_.parameters[position].name), values[position]));
  throw std::invalid_argument("an angle is not finite at " + joined(places));
}

Recording SurrogateState::make_recording(std::span<const double> values) const {
  const PropagateOptions& options = source_.options;
  RunMemory memory({[](const PropagateWorkspace*) { return free_host_bytes(); }, {}, nullptr, {}}, options);
  const RunPlan plan = memory.plan(source_.circuit, {&source_.observable, 1}, Purpose::surrogate);
  if (plan.is_thermal()) throw std::invalid_argument("a surrogate cannot be combined with imaginary time");

  AngleCollector collector(source_.parameters.size());
  RecordedAngles angles{{}, {}, source_.surrogate_options.radius};
  const auto of_circuit = std::span(source_.arguments).subspan(parameters_of_preparation(options));
  angles.numbers[&plan.step] = collector.add(plan.step, of_circuit);
  if (plan.followed_step) angles.numbers[&*plan.followed_step] = collector.add(*plan.followed_step, of_circuit);
  if (plan.prepare) angles.numbers[&*plan.prepare] = collector.add(*plan.prepare, source_.arguments);
  angles.values.resize(collector.map().size());
  find_angles(collector.map(), values, angles.values);

  try {
    const Meter meter([&memory, before = memory.held()](std::uint64_t bytes) { memory.hold(before + bytes); });
    Paths paths = record_paths(plan, source_.observable, options, angles);
    const bool is_local = paths.is_local;
    Recording recording{collector.map(), make_tape(std::move(paths))};
    // Where terms were dropped, an angle that the tape lacks may come to count.
    if (is_local) recording.centre = std::move(angles.values);
    if (!is_local) recording.angles = keep_used_angles(recording.angles, recording.tape);
    return recording;
  } catch (const std::bad_alloc&) {
    throw MemoryBudgetExceeded(
        fmt::format("the recording outgrew {}. It holds every path, so it needs far more than a run does: lower the "
                    "limit on the weight, or give a higher cutoff or a smaller radius.",
                    memory.describe_budget()),
        {}, 0);
  }
}

void SurrogateState::record(std::span<const double> values) {
  recording_ = make_recording(values);
  levels_.reset();
  shared_.reset();
  replays_before_shared_ = 0;
  ++recordings_;
  for (std::size_t position = 0; position < values.size(); ++position)
    source_.parameters[position].value = values[position];
}

void SurrogateState::record_after_drift(std::span<const double> values) {
  if (source_.surrogate_options.on_drift) source_.surrogate_options.on_drift(drift(values));
  record(values);
}

double SurrogateState::drift_of(std::span<const double> angles) const {
  double furthest = 0;
  for (std::size_t angle = 0; angle < recording_.centre.size(); ++angle) {
    const double moved = std::abs(angles[angle] - recording_.centre[angle]);
    furthest = std::max(furthest, moved < 3 ? moved : std::abs(std::remainder(moved, 2 * std::numbers::pi)));
  }
  return furthest / source_.surrogate_options.radius;
}

double SurrogateState::drift(std::span<const double> values) const {
  std::vector<double> angles(recording_.angles.size());
  find_angles(recording_.angles, values, angles);
  return drift_of(angles);
}

std::optional<double> SurrogateState::try_replay(std::span<const double> values, std::span<double> gradient) {
  angles_.resize(recording_.angles.size());
  find_angles(recording_.angles, values, angles_);
  if (drift_of(angles_) > 1) return std::nullopt;
  factors_.resize(cosine_factor(angles_.size()));
  slopes_.resize(gradient.empty() ? 0 : factors_.size());
  set_factors(angles_, factors_.data(), 1);
  double value = 0;
  host_.run(recording_.tape, factors_, {&value, 1}, slopes_);
  if (gradient.empty()) return value;
  set_angle_slopes(factors_.data(), slopes_.data(), 1, recording_.tape.scale, angles_);
  recording_.angles.chain(values, angles_, gradient);
  return value;
}

double SurrogateState::replay(std::span<const double> values, std::span<double> gradient) {
  if (const std::optional<double> value = try_replay(values, gradient)) return *value;
  record_after_drift(values);
  return try_replay(values, gradient).value();
}

Overlap SurrogateState::value_with_uncertainty(const Backend& backend, std::span<const double> values) {
  const double value = replay(values, {});
  std::vector<double> arguments;
  arguments.reserve(source_.arguments.size());
  ExpressionMemo memo;
  for (const Expression& argument : source_.arguments) arguments.push_back(memo.value(argument, values));
  PropagateOptions options = source_.options;
  options.uncertainty = true;
  const std::size_t first = parameters_of_preparation(options);
  if (options.prepare) options.prepare->set_parameters(std::span(arguments).first(first));
  Circuit circuit = source_.circuit;
  circuit.set_parameters(std::span(arguments).subspan(first));
  const StepReport fresh = run_observables(backend, circuit, {&source_.observable, 1}, options)[0].back();
  return {value, fresh.uncertainty + std::abs(value - fresh.value), fresh.uncertainty_kind};
}

}  // namespace detail

Surrogate::Surrogate(std::unique_ptr<detail::SurrogateState> state) : state_(std::move(state)) {}
Surrogate::Surrogate(Surrogate&&) noexcept = default;
Surrogate& Surrogate::operator=(Surrogate&&) noexcept = default;
Surrogate::~Surrogate() = default;

std::span<const Parameter> Surrogate::parameters() const { return state_->source().parameters; }
double Surrogate::value(std::span<const double> values) { return state_->replay(values, {}); }
double Surrogate::drift(std::span<const double> values) const { return state_->drift(values); }
void Surrogate::record_again(std::span<const double> values) { state_->record(values); }
std::uint64_t Surrogate::recordings() const { return state_->recordings(); }
std::uint64_t Surrogate::size() const { return state_->recording().tape.size() - detail::Tape::first_node; }

ValueAndGradient Surrogate::value_and_gradient(std::span<const double> values) {
  ValueAndGradient result{0, std::vector<double>(values.size())};
  result.value = state_->replay(values, result.gradient);
  return result;
}

Surrogate record(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options,
                 const SurrogateOptions& surrogate_options) {
  detail::SurrogateSource source{circuit, observable, options, surrogate_options, {}, {}};
  for (const Circuit* one : {options.prepare ? &*options.prepare : nullptr, &circuit}) {
    for (const Parameter& parameter : one != nullptr ? one->parameters() : std::span<const Parameter>()) {
      source.arguments.push_back(Expression::parameter(source.parameters.size()));
      source.parameters.push_back(parameter);
    }
  }
  return Surrogate(std::make_unique<detail::SurrogateState>(std::move(source)));
}

}  // namespace coset
