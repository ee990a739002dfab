#include <coset/simulation/run/echo/echo_sample.hpp>
#include <coset/simulation/run/echo/tuning.hpp>
#include <coset/simulation/run/windowed_sum.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <utility>
#include <vector>

namespace coset::detail {
namespace {

/// No coefficient of a sum with a norm of 1 exceeds this, even while one part is doubled to weigh it.
constexpr double largest_coefficient = 4;

double cutoff_for(const EchoPlan& plan, std::uint64_t terms) {
  const double factor = echo_tuning::cutoff / (plan.typical_sine * plan.typical_sine);
  return std::clamp(factor, echo_tuning::least_cutoff, echo_tuning::most_cutoff) /
         std::sqrt(static_cast<double>(terms));
}

/// A copy of a sum in host memory, for its overlap with what the kick makes of it.
class HeldTerms {
 public:
  HeldTerms(const TermStore& store, MemoryBudget& budget)
      : format_(store.format()), budget_(budget), claim_(budget.claim(store.size() * bytes_per_term(format_))) {
    rows_.reserve(store.size() * format_.row_words());
    store.visit_rows([&](std::span<const Word> rows) { rows_.insert(rows_.end(), rows.begin(), rows.end()); });
  }

  /// `other` must have the same slots, and may have more.
  double overlap(TermStore& other) const {
    const std::size_t count = rows_.size() / format_.row_words();
    const int words = other.key_words();
    const MemoryBudget::Claim claim = budget_.claim(count * (bytes_per_term(other.format()) + index_bytes));
    std::vector<Word> keys(count * words);
    for (std::size_t i = 0; i < count; ++i) std::copy_n(row(i), format_.key_words(), &keys[i * words]);
    const std::vector<double> values = other.look_up(HostKeyIndex(keys, words, words));
    ExactSum sum;
    for (std::size_t i = 0; i < count; ++i) sum.add(format_.value(row(i)) * values[i]);
    return sum.rounded();
  }

 private:
  static constexpr std::uint64_t index_bytes = 32;
  static std::uint64_t bytes_per_term(RowShape format) { return format.row_words() * sizeof(Word); }

  const Word* row(std::size_t term) const { return &rows_[term * format_.row_words()]; }

  RowShape format_;
  MemoryBudget& budget_;
  MemoryBudget::Claim claim_;
  std::vector<Word> rows_;
};

/// The sum of one sample, on its way from the observable through the kick.
class SampledSum {
 public:
  SampledSum(const EchoPlan& plan, const Backend& backend, const StoreSettings& settings,
             const PropagateOptions& options, const std::function<void()>& before_pass, Word seed)
      : plan_(plan),
        backend_(backend),
        settings_(settings),
        options_(options),
        before_pass_([&before_pass](const Segment&, std::size_t) { before_pass(); }),
        random_(seed),
        sum_(backend, settings, plan.numbering, options) {}

  EchoSample run(const Start& start, std::uint64_t limit) {
    sum_.load(start);
    for (std::size_t done = 0; done < plan_.half.size() && size() > 0;) {
      done += take_gates(done);
      const bool has_lost_much = squares_dropped() - squares_made_up_ > echo_tuning::loss_to_make_up;
      if (size() > limit || (size() > 0 && has_lost_much)) make_up_loss();
      if (size() > limit) shrink_to(limit, done);
    }
    if (size() == 0) return {.norm_kept = 0, .choices = 1, .bound = HUGE_VAL};
    kick();
    return sample_;
  }

 private:
  std::uint64_t size() const { return sum_.store().size(); }
  double squares_dropped() const { return std::pow(sum_.dropped().l2, 2); }

  void apply_pending() {
    const Segment segment{.operations = std::exchange(pending_, {}), .clifford = {}};
    sum_.apply({&segment, 1}, before_pass_);
  }

  double squared_norm() {
    apply_pending();
    return sum_.store().total({}, 1).rounded();
  }

  /// Applies the next few rotations, and returns their number. It takes more at a time while the sum grows slowly.
  std::size_t take_gates(std::size_t first) {
    const auto gates = std::span(plan_.half).subspan(first, std::min(gates_at_once_, plan_.half.size() - first));
    const auto before = static_cast<double>(size());
    pending_.insert(pending_.end(), gates.begin(), gates.end());
    apply_pending();
    sample_.most_terms = std::max(sample_.most_terms, size());
    const double growth = static_cast<double>(size()) / before;
    if (growth < echo_tuning::slow_growth) gates_at_once_ = std::min(gates_at_once_ + 1, echo_tuning::most_gates);
    if (growth > echo_tuning::fast_growth) gates_at_once_ = divide_up<std::size_t>(gates_at_once_, 2);
    return gates.size();
  }

  /// A number from 0 up to 1.
  double draw() {
    random_ += 0x9e3779b97f4a7c15;
    return std::ldexp(static_cast<double>(mix_bits(random_) >> 11), -53);
  }

  /// Gives the sum a norm of 1 again.
  void make_up_loss() {
    const double left = squared_norm();
    sample_.norm_kept *= std::min(left, 1.0);
    squares_made_up_ = squares_dropped();
    pending_.push_back(scaling(plan_.marker_x, 1 / std::sqrt(left)));
  }

  /// Splits the sum until it is within the limit, by the parities that last longest.
  void shrink_to(std::uint64_t limit, std::size_t gates_done) {
    for (; next_parity_ < plan_.parities.size() && plan_.parities[next_parity_].first <= gates_done; ++next_parity_) {
      unused_.emplace(plan_.parities[next_parity_].end, next_parity_);
    }
    sample_.bound = HUGE_VAL;
    while (size() > limit && !unused_.empty()) {
      const auto longest = std::prev(unused_.end());
      split_by(plan_.parities[longest->second]);
      unused_.erase(longest);
    }
  }

  /// Keeps either the even terms, which commute with the parity, or the odd ones. Requires a norm of 1.
  void split_by(const Parity& parity) {
    // Doubling the odd terms adds three times their weight to the squared norm, and drops none.
    pending_.push_back(scaling(parity.string, 2));
    const double odd = (squared_norm() - 1) / 3;
    if (std::min(odd, 1 - odd) < echo_tuning::least_part) return pending_.push_back(scaling(parity.string, 0.5));
    ++sample_.choices;
    sample_.splits += parity.end == Parity::endless ? 0 : 1;

    const bool keeps_odd = draw() < odd;
    PackedPauli unwanted = parity.string;
    if (keeps_odd) unwanted.assign_product(parity.string, plan_.marker_x);
    pending_.push_back(scaling(unwanted, 0));
    pending_.push_back(scaling(plan_.marker_x, 1 / std::sqrt(keeps_odd ? 4 * odd : 1 - odd)));
    apply_pending();
  }

  void kick() {
    const double whole = squared_norm();
    sample_.norm_kept *= std::min(whole, 1.0);
    const HeldTerms terms(sum_.store(), *settings_.whole_budget);
    sum_.set_cutoff(echo_tuning::kick_cutoff * settings_.rule.cutoff);
    const double diagonal = [&] {
      WindowedSum copy(backend_, settings_, plan_.numbering, options_);
      copy.load(sum_);
      copy.apply(plan_.diagonal_kick, before_pass_);
      return terms.overlap(copy.store()) / whole;
    }();
    const double dropped_before = squares_dropped();
    sum_.apply(plan_.kick, before_pass_);
    sample_.kick_loss = (squares_dropped() - dropped_before) / whole;
    sample_.value = terms.overlap(sum_.store()) / whole;
    sample_.interference = sample_.value - diagonal;

    // A unit vector that loses d and is scaled up again moves by at most 2 d, and the echo by twice that.
    sample_.bound += 4 * sum_.dropped().l1 / sample_.norm_kept;
    sample_.most_terms = std::max(sample_.most_terms, size());
    sample_.meetings = sum_.dropped().meetings;
    sample_.peak_bytes = settings_.whole_budget->peak();
  }

  const EchoPlan& plan_;
  const Backend& backend_;
  const StoreSettings& settings_;
  const PropagateOptions& options_;
  WindowedSum::OnWindow before_pass_;
  Word random_;
  WindowedSum sum_;

  MeteredVector<Operation> pending_;  // they go into the next pass, so that they need none of their own
  EchoSample sample_;
  std::size_t gates_at_once_ = 1;
  double squares_made_up_ = 0;
  std::size_t next_parity_ = 0;
  /// The end and the position of each parity that has begun. One that has split the sum is the same for all terms
  /// until it ends.
  std::set<std::pair<std::size_t, std::size_t>> unused_;
};

}  // namespace

EchoSampler::EchoSampler(const EchoPlan& plan, std::uint64_t terms, std::uint64_t seed)
    : plan_(plan),
      terms_(terms),
      seed_(mix_bits(mix_bits(seed) + terms)),
      options_{.cutoff = cutoff_for(plan, terms)},
      start_(plan.start, options_, RunPlan(Circuit(1), options_, Purpose::value)) {}

EchoSample EchoSampler::take(std::uint64_t number, const Backend& backend, const PropagateOptions& options,
                             const std::function<void()>& before_pass) const {
  const std::uint64_t budget = options.memory_budget.value_or(0);
  const StoreSettings settings{.rule = Rule::of(options_, largest_coefficient),
                               .memory_budget = budget,
                               .most_key_words = KeyLayout::words_for(plan_.numbering.size()),
                               .room = backend.overrides.room,
                               .cache = BlockCache::of(options.workspace),
                               .whole_budget = std::make_shared<MemoryBudget>(budget)};
  return SampledSum(plan_, backend, settings, options_, before_pass, mix_bits(seed_ + number)).run(start_, terms_);
}

}  // namespace coset::detail
