// A sum on many ranks. All ranks plan the same windows from the same totals, and before each pass this store either
// brings every class to one rank or exports what the gates emit. docs/clusters.md describes the two ways.

#include <coset/simulation/distributed/balance.hpp>
#include <coset/simulation/distributed/distributed_store.hpp>
#include <coset/simulation/distributed/exchange/tuning.hpp>
#include <coset/simulation/distributed/export/export_way.hpp>
#include <coset/simulation/distributed/ordering.hpp>
#include <coset/simulation/distributed/totals.hpp>
#include <coset/simulation/window/window.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace coset::detail {
namespace {

std::uint64_t exchange_bytes_of(std::uint64_t budget) {
  return std::clamp(budget / exchange_tuning::budget_parts, std::min(budget / 2, exchange_tuning::least_exchange_bytes),
                    exchange_tuning::most_exchange_bytes);
}

StoreSettings with_budget(StoreSettings settings, std::uint64_t budget) {
  settings.memory_budget = budget;
  return settings;
}

class DistributedStore final : public TermStore {
 public:
  DistributedStore(const RankParts& parts, const StoreSettings& settings, const PropagateOptions& options)
      : TermStore(with_budget(settings, exchange_bytes_of(settings.memory_budget)), options.communicator),
        ranks_(Ranks::of(communicator_)),
        owners_(ranks_.size()),
        way_(settings.rule.is_guided ? Exchange::regroup : options.exchange),
        premerge_{.is_on = options.premerge},
        local_(parts.make_store(with_budget(settings, settings.memory_budget - budget_.limit()))),
        port_(local_->make_port(budget_)) {
    exchange_.emplace(ranks_, parts.space, budget_, parts.chunk_bytes);
    export_way_.emplace(ranks_, *exchange_, parts.space.make_exporter(budget_));
    if (parts.position_bits != 0) premerge_.position_bits = parts.position_bits;
    update_totals();
  }

  std::uint64_t size() const override { return totals_.terms; }
  double fullness() const override { return local_->fullness(); }
  double component_scale() const override { return totals_.component_scale; }
  std::unique_ptr<RowPort> make_port(MemoryBudget& budget) override { return local_->make_port(budget); }
  ExchangeReport take_traffic() override {
    return exchange_ ? std::exchange(exchange_->traffic, {}) : ExchangeReport{};
  }

  /// Returns the size at which the fullest rank would have no room, if all grew alike.
  std::uint64_t most_terms(int key_words) const override {
    const double spread =
        totals_.terms == 0 ? ranks_.size() : static_cast<double>(totals_.terms) / static_cast<double>(totals_.fullest);
    return static_cast<std::uint64_t>(spread * static_cast<double>(most_rows_on_a_rank(key_words)));
  }

  void widen(int key_words) override {
    local_->widen(key_words);
    support_.resize(key_words);
  }

  void append(std::span<const Word> rows) override {
    for (std::size_t at = 0; at < rows.size() && !is_displaced_; at += format().row_words()) {
      is_displaced_ = std::cmp_not_equal(owners_.owner(&rows[at], key_words()), ranks_.rank());
    }
    if (!rows.empty()) local_->append(rows);
    update_totals();
  }

  bool can_copy(const TermStore& other) const override {
    const auto* const source = dynamic_cast<const DistributedStore*>(&other);
    const bool is_alike =
        source != nullptr && source->ranks_.rank() == ranks_.rank() && local_->can_copy(*source->local_);
    return ranks_.sum(is_alike ? 0 : 1) == 0;
  }

  void copy_rows(const TermStore& other) override {
    const auto& source = dynamic_cast<const DistributedStore&>(other);
    if (source.local_->size() > 0) local_->copy_rows(*source.local_);
    is_displaced_ = source.is_displaced_;
    update_totals();
  }

  void clear() override {
    local_->clear();
    is_displaced_ = false;
    update_totals();
  }

  PassOutcome pass(const Window& window) override {
    const bool is_top = are_classes_whole_.size() == 1;
    if (window.gates.empty() || (are_classes_whole_.back() && !is_lopsided())) return pass_locally(window);
    if (way_ == Exchange::export_rows || export_way_->has_stopped()) return pass_by_export(window);

    const Window gates{window.gates};
    const Route route{&gates, next_seed(), exchange_tuning::buckets_per_rank * owners_.ranks()};
    const Shares shares = share_out(route);
    if (way_ == Exchange::automatic && is_top && export_sends_less(window, shares.routed))
      return pass_by_export(window);
    if (const std::size_t count = window.gates.size(); !shares.is_even && count > 1) {
      return {.parts = {window.part(0, count / 2), window.part(count / 2, count)}};
    }
    if (lacks_room_for(shares.fullest)) return {.is_full = true, .parts = {window}};
    if (!regroup_by_fixed_bits(window, shares)) deliver(route, shares.owners);
    is_displaced_ = true;
    std::fill(are_classes_whole_.begin(), are_classes_whole_.end(), false);
    return pass_locally(window);
  }

  void begin_group() override {
    local_->begin_group();
    are_classes_whole_.push_back(false);
    update_totals();
  }

  void rejoin() override {
    local_->rejoin();
    are_classes_whole_.pop_back();
    update_totals();
  }

  void apply(const KeyMap& map) override {
    if (local_->size() > 0) local_->apply(map);
    is_displaced_ = true;
    update_totals();
  }

  ExactSum total(std::span<const Word> state, double scale) override {
    std::array<std::uint64_t, ExactSum::limb_count> limbs{};
    std::copy_n(local_->total(state, scale).limbs(), limbs.size(), limbs.begin());
    ranks_.add(limbs);
    ExactSum sum;
    sum.add_limbs(limbs.data());
    return sum;
  }

  void seed_adjoints(std::span<const Word> state) override { local_->seed_adjoints(state); }
  HeldWords hold(std::span<const Word> words, MemoryBudget& budget) const override {
    return local_->hold(words, budget);
  }
  SumCopy copy_out(MemoryBudget& budget) override { return local_->copy_out(budget); }

  void copy_in(const SumCopy& copy) override {
    local_->copy_in(copy);
    is_displaced_ = true;
    update_totals();
  }

  // A key's adjoint waits on the rank that owns the key.
  SavedAdjoints save_adjoints(MemoryBudget& budget) override {
    send_to_owners();
    return local_->save_adjoints(budget);
  }

  void restore_adjoints(const AdjointTable& saved) override {
    send_to_owners();
    local_->restore_adjoints(saved);
  }

  // Only one rank has anything but zeros for a key, so the bits add up to its value.
  std::vector<double> look_up(const HostKeyIndex& keys) override {
    std::vector<double> values = local_->look_up(keys);
    std::vector<Word> bits(values.size());
    std::ranges::transform(values, bits.begin(), bit_cast<Word, double>);
    ranks_.add(bits);
    std::ranges::transform(bits, values.begin(), bit_cast<double, Word>);
    return values;
  }

  void move_to_representatives(const SymmetryTable& table) override {
    if (local_->size() > 0) local_->move_to_representatives(table);
    is_displaced_ = true;
    update_totals();
  }

  // No rank adds up before it sends, since the rounding would depend on the number of ranks.
  void merge_equal_keys() override {
    send_to_owners();
    if (local_->size() > 0) local_->merge_equal_keys();
    update_totals();
  }

  Priority find_priority(std::uint64_t above, std::span<const Word> tie_hash, std::uint64_t stride) override {
    return find_shared_priority(ranks_, *port_, above, tie_hash, stride > 1);
  }

  NormSums drop_up_to(Priority last_dropped, std::span<const Word> tie_hash, double scale) override {
    using SumWords = std::array<Word, sizeof(NormSums) / sizeof(Word)>;
    const NormSums own = local_->size() > 0 ? local_->drop_up_to(last_dropped, tie_hash, scale) : NormSums{};
    const std::vector<Word> all = ranks_.gather(std::bit_cast<SumWords>(own));
    NormSums dropped;
    for (std::size_t at = 0; at < all.size(); at += sizeof(NormSums) / sizeof(Word)) {
      dropped += NormSums{{all[at], all[at + 1]}, {all[at + 2], all[at + 3]}};
    }
    update_totals();
    return dropped;
  }

  std::vector<std::uint64_t> own_groups() const override { return local_->own_groups(); }
  void visit_group(std::size_t group, const RowVisitor& visit) const override { local_->visit_group(group, visit); }

  void release_scratch() override {
    local_->release_scratch();
    export_way_.reset();
    exchange_.reset();
  }

  void set_rule(const Rule& rule) override {
    TermStore::set_rule(rule);
    local_->set_rule(rule);
    dropped_in_exports_ = {};
  }

 private:
  /// The local stores seed their passes with small numbers. A route's seed must differ, or its hash would match theirs.
  std::uint64_t next_seed() { return ~++routes_; }
  Route route_to_owners() const { return {.buckets = owners_.ranks()}; }

  /// This leaves a margin for rows that come in before others have gone.
  std::uint64_t most_rows_on_a_rank(int key_words) const {
    const std::uint64_t rows = ranks_.least(local_->most_terms(key_words));
    return rows - rows / 16;
  }

  /// Whether the cutoff must rise before a rank can take so many rows of the current group.
  bool lacks_room_for(std::uint64_t rows) const {
    return yields_at_budget_ && ranks_.most(local_->size() - port_->rows() + std::max(rows, port_->rows())) >
                                    most_rows_on_a_rank(key_words());
  }

  /// Whether one rank holds so much of the current group that it pays to share that out again.
  bool is_lopsided() const {
    const double share = static_cast<double>(totals_.current_rows) / ranks_.size();
    return way_ != Exchange::export_rows &&
           static_cast<double>(totals_.fullest_current) >
               exchange_tuning::most_load_handed_back * share + exchange_tuning::negligible_rows;
  }

  /// Brings the totals up to date. Given what a pass did on this rank, it returns what the pass did on all.
  PassOutcome update_totals(const PassOutcome& own = {}) {
    Totals here{local_->size(),  local_->size(), port_->rows(), port_->rows(),
                own.handed_back, own.is_full,    is_displaced_};
    here.component_scale = local_->component_scale();
    here.dropped = Dropped(dropped_in_exports_) += local_->dropped();
    std::vector<Word> support(key_words());
    if (here.terms > 0) std::ranges::copy(local_->support(), support.begin());
    totals_ = gather_totals(ranks_, here, support);
    is_displaced_ = totals_.is_displaced != 0;
    dropped_ = totals_.dropped;
    set_support(support);
    return {.handed_back = totals_.handed_back, .is_full = totals_.is_full != 0};
  }

  /// Requires that each class of the window is on one rank.
  PassOutcome pass_locally(const Window& window) {
    PassOutcome own = port_->rows() > 0 ? local_->pass(window) : PassOutcome{};
    if (ranks_.sum(own.handed_back) > 0) {
      if (own.handed_back == 0) local_->begin_group();
      are_classes_whole_.push_back(true);
      own.meetings.resize(window.gates.size());
      ranks_.add(own.meetings);
    }
    PassOutcome outcome = update_totals(own);
    outcome.meetings = std::move(own.meetings);
    if (differentiates_) {
      own.slopes.resize(window.gates.size());
      ranks_.add(own.slopes);
      outcome.slopes = std::move(own.slopes);
    }
    return outcome;
  }

  /// Moves each term to the rank that KeyOwners gives its key.
  void send_to_owners() {
    if (!is_displaced_) return;
    std::vector<std::uint32_t> owners(ranks_.size());
    std::iota(owners.begin(), owners.end(), 0);
    deliver(route_to_owners(), owners);
    is_displaced_ = are_classes_whole_.size() > 1;  // only the current group has moved
    update_totals();
  }

  void deliver(const Route& route, std::span<const std::uint32_t> owners) {
    exchange_->deliver(*port_, format(), route, owners, totals_.fullest_current);
    local_->set_support(support_);
  }

  /// The bits of a key that no gate changes are the same within a class, and are much faster to hash than the class.
  /// This regroups by those bits if that is about as even as `by_class`, and returns whether it did.
  bool regroup_by_fixed_bits(const Window& window, const Shares& by_class) {
    const std::uint64_t share = totals_.current_rows / ranks_.size();
    const std::uint64_t idle = totals_.current_rows - std::min(totals_.current_rows, by_class.routed);
    if (share < exchange_tuning::negligible_rows || idle > totals_.current_rows / exchange_tuning::rows_per_idle_row)
      return false;
    std::vector<Word> bits(key_words());
    for (const WindowGate& gate : window.gates) write_bits(gate.bits, bits.data());
    for (Word& word : bits) word = ~word;
    const Route route{nullptr, mix_bits(next_seed()), static_cast<std::uint32_t>(by_class.owners.size()), bits};
    const Shares shares = share_out(route);
    if (shares.largest_bucket > share / exchange_tuning::largest_buckets_per_share || lacks_room_for(shares.fullest))
      return false;
    deliver(route, shares.owners);
    return true;
  }

  BucketCounts estimate(const Route& route) { return estimate_counts(*port_, route, exchange_->traffic); }
  Shares share_out(const Route& route) { return share_out_on_ranks(ranks_, route, estimate(route)); }

  ExportGate export_gate(const WindowGate& gate) const {
    return {gate, format(), rule_, owners_, ranks_.rank(), premerge_};
  }

  /// Whether the export way would send less than regrouping so many rows does. It judges each gate by the sum as it is
  /// now.
  bool export_sends_less(const Window& window, std::uint64_t regrouped) {
    if (exchange_->chunk_rows(format()) < exchange_tuning::least_chosen_chunk_rows) return false;
    const double ranks = ranks_.size();
    const double exchange = ranks * exchange_tuning::bytes_per_exchange / sizeof(Word) / format().row_words();
    double allowance = static_cast<double>(regrouped) * (1 - 1 / ranks) + exchange;
    if (is_displaced_) {
      const std::uint64_t away = port_->rows() - std::min(port_->rows(), estimate(route_to_owners())[ranks_.rank()]);
      allowance -= static_cast<double>(ranks_.sum(away)) + exchange;
    }
    for (auto gate = window.gates.begin(); gate != window.gates.end() && allowance > 0; ++gate) {
      const ExportGate exported = export_gate(*gate);
      if (!exported.crosses_ranks()) continue;
      const Window alone{{*gate}};
      const auto sources = static_cast<double>(ranks_.sum(estimate({&alone, next_seed()})[0]));
      const double left = exported.merges() ? export_way_->share_left_by_premerge() : 1;
      allowance -= sources * exported.rows_sent_per_source() * left + exchange;
    }
    return allowance > 0;
  }

  PassOutcome pass_by_export(const Window& window) {
    const auto crosses_ranks = [this](const WindowGate& gate) { return export_gate(gate).crosses_ranks(); };
    if (std::vector<Window> parts = cut_at_crossings(window, crosses_ranks); parts.size() > 1)
      return {.parts = std::move(parts)};
    if (is_displaced_ && lacks_room_for(totals_.terms / ranks_.size())) return {.is_full = true, .parts = {window}};
    send_to_owners();
    const ExportGate gate = export_gate(window.gates[0]);
    if (!gate.crosses_ranks()) return pass_locally(window);

    ExportWay::Job job{window, gate, next_seed(), totals_.fullest, std::nullopt};
    if (yields_at_budget_) job.most_rows = most_rows_on_a_rank(key_words());
    const Exporter::Yield yield = export_way_->apply(job, *port_);
    dropped_in_exports_ += yield.dropped;
    add_to_support(yield.support.data());
    local_->set_support(support_);
    PassOutcome outcome = update_totals();
    if (differentiates_) outcome.slopes = {ranks_.sum(yield.slope)};
    outcome.is_full = export_way_->has_stopped();
    if (outcome.is_full) outcome.parts = {window};
    return outcome;
  }

  const Ranks& ranks_;
  KeyOwners owners_;
  Exchange way_;
  PremergeSettings premerge_;
  std::unique_ptr<TermStore> local_;
  std::unique_ptr<RowPort> port_;
  std::optional<RowExchange> exchange_;
  std::optional<ExportWay> export_way_;
  Dropped dropped_in_exports_;  // on this rank

  // The rest is the same on all ranks.
  Totals totals_;
  bool is_displaced_ = false;
  /// For each group, this tells whether its rows still lie where they did in the pass that handed them back. The parts
  /// of that window then need no exchange.
  std::vector<bool> are_classes_whole_{false};
  std::uint64_t routes_ = 0;
};

}  // namespace

std::unique_ptr<TermStore> make_distributed_store(const RankParts& parts, const StoreSettings& settings,
                                                  const PropagateOptions& options) {
  return std::make_unique<DistributedStore>(parts, settings, options);
}

}  // namespace coset::detail
