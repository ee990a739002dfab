#include <coset/simulation/run/two_way_run.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace coset::detail {
namespace {

/// Loss::if_cut counts once the cutoff has dropped this much for each term, in units of itself.
constexpr double telling_cut_per_term = 1.0 / 16;
/// What a cutoff leaves of a sum does not shrink on the way back as the whole sum would: it spreads again. So the sum
/// is also copied each time that it has grown by this factor. Those copies take at most twice the room of the last.
constexpr std::uint64_t growth_between_copies = 2;

/// Adds the derivatives by the varying angles of a circuit to those by the angles of its gates.
void add_slopes(const CircuitPlan& circuit, std::span<const std::uint64_t> slopes, double scale,
                std::vector<double>& gradient) {
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const auto& [angle, first_entry] = circuit.varying_angles[i];
    const double slope = static_cast<double>(static_cast<std::int64_t>(slopes[i])) / scale;
    for (std::size_t own = 0; own < angle.slopes.size(); ++own) {
      if (angle.slopes[own] != 0) gradient[first_entry + own] += angle.slopes[own] * slope;
    }
  }
}

void append_gradient(const CircuitPlan& circuit, std::span<const double> gradient, GradientResult& result) {
  std::vector<double> by_parameter(circuit.parameters);
  for (const auto [entry, parameter, slope] : circuit.parameter_uses)
    by_parameter[parameter] += slope * gradient[entry];
  result.gradient.insert(result.gradient.end(), gradient.begin(), gradient.end());
  result.parameter_gradient.insert(result.parameter_gradient.end(), by_parameter.begin(), by_parameter.end());
}

}  // namespace

TwoWayRun::TwoWayRun(Run& run, const RunPlan& plan, Syndromes& syndromes, const PropagateOptions& options,
                     RunMemory& memory)
    : run_(run),
      plan_(plan),
      syndromes_(syndromes),
      options_(options),
      tables_(memory.terms()->limit(), BlockCache::of(options.workspace), memory.terms()),
      filter_(run.last_sum().store().hold(syndromes.filter(), tables_)),
      copies_(memory.terms(), BlockCache::of(options.workspace)),
      forward_rule_(run.start().rule) {
  Start& start = run.start();
  for (std::size_t term = 0; term < start.terms.size(); ++term)
    start.syndromes.push_back(syndromes.of(start.terms.string(term)));
  forward_rule_.prospects = syndromes.prospects(filter_.get());
  back_rule_ = forward_rule_.with_cutoff(std::max(options.cutoff, least_cutoff_on_the_way_back * start.norm));
  back_rule_.way = Way::back;
}

const Stage& TwoWayRun::labelled(const Place& place) {
  syndromes_.label(place.circuit);
  return circuit_at(place).stages[place.stage];
}

void TwoWayRun::advance(Place& place) const {
  ++place.number;
  if (++place.stage == circuit_at(place).stages.size()) place = {place.circuit + 1, 0, place.number};
}

void TwoWayRun::retreat(Place& place) const {
  --place.number;
  if (place.stage == 0) {
    --place.circuit;
    place.stage = circuit_at(place).stages.size();
  }
  --place.stage;
}

void TwoWayRun::go_forward() {
  run_.last_sum().store().set_rule(forward_rule_);
  run_.go_forward([this](WindowedSum& sum) {
    resumes_.push_back(needs_copy(labelled(place_), sum.store()));
    if (resumes_.back()) copies_.save(place_.number, sum.store());
    advance(place_);
  });
}

bool TwoWayRun::needs_copy(const Stage& stage, const TermStore& store) {
  const double cut = DroppedNorms().add(store.dropped().small, forward_rule_.small_scale).l1;
  // The preparation has a store of its own, whose tally starts from zero.
  if (cut < cut_before_) cut_before_ = 0;
  const bool is_cut = cut - cut_before_ > telling_cut_per_term * options_.cutoff * static_cast<double>(store.size());
  loss_ = loss_ + stage.loss;
  const bool has_grown = options_.cutoff > 0 && store.size() > growth_between_copies * size_before_;
  const bool has_lost = stage.is_irreversible || loss_.certain > 1 || (is_cut && loss_.if_cut > 1);
  if (place_.number == 0) size_before_ = store.size();
  if (place_.number == 0 || !(has_lost || has_grown)) return false;
  size_before_ = store.size();
  loss_ = stage.loss;
  cut_before_ = cut;
  return true;
}

void TwoWayRun::go_back(double first_fraction, double last_fraction, GradientResult& result) {
  WindowedSum& sum = run_.last_sum();
  sum.store().seed_adjoints(sum.stored().on_slots(options_.state));
  sum.store().set_rule(back_rule_);
  fraction_ = first_fraction;

  std::vector<double> gradient;
  for (std::size_t circuit = plan_.circuits(options_.repeat); circuit-- > 0;) {
    const CircuitPlan& plan = plan_.circuit(circuit, options_.repeat);
    const bool is_preparation = circuit == options_.repeat;
    const auto on_window = [&](const Segment& segment, std::size_t operation) {
      const double of_circuit =
          static_cast<double>(segment.operations[operation].source) / static_cast<double>(plan.written_gates);
      const double repeats = is_preparation ? 0 : static_cast<double>(options_.repeat - 1 - circuit) + of_circuit;
      fraction_ = std::lerp(first_fraction, last_fraction, repeats / static_cast<double>(options_.repeat));
      run_.report_progress(fraction_, sum.store().size());
    };
    std::vector<std::uint64_t> slopes(plan.varying_angles.size());
    do {
      retreat(place_);
      undo(place_, slopes, on_window);
    } while (place_.stage > 0);

    gradient.resize(plan.gradient_entries);
    add_slopes(plan, slopes, forward_rule_.slope_scale, gradient);
    if (is_preparation || circuit == 0) append_gradient(plan, std::exchange(gradient, {}), result);
  }
}

void TwoWayRun::undo(const Place& place, std::span<std::uint64_t> slopes, const WindowedSum::OnWindow& on_window) {
  WindowedSum& sum = run_.last_sum();
  const Stage& stage = labelled(place);
  sum.apply(stage.back, on_window, slopes);
  if (!resumes_[place.number]) return;
  if (!stage.first_adjoint.empty()) {
    Rule for_adjoints = back_rule_;
    for_adjoints.way = Way::adjoints_alone;
    sum.store().set_rule(for_adjoints);
    sum.apply(stage.first_adjoint, on_window);
  }
  resume_at(place);
}

void TwoWayRun::resume_at(const Place& place) {
  WindowedSum& sum = run_.last_sum();
  TermStore& store = sum.store();
  const SavedAdjoints adjoints = store.save_adjoints(tables_);
  store.clear();
  store.set_rule(forward_rule_);

  Place again = place;
  if (const auto [stage, copy] = copies_.rewind_to(place.number, store.ranks()); copy) {
    store.copy_in(*copy);
    while (again.number > stage) retreat(again);
  } else {
    sum.load(run_.start());
    again = {};
  }
  // If the copy that was wanted has been given up, the sum goes forward to where it was made.
  while (again.number < place.number) {
    sum.apply(labelled(again).forward,
              [&](const Segment&, std::size_t) { run_.report_progress(fraction_, store.size()); });
    advance(again);
    if (again.number < place.number && resumes_[again.number]) copies_.save(again.number, store);
  }
  store.restore_adjoints(adjoints.table);
  store.set_rule(back_rule_);
}

}  // namespace coset::detail
