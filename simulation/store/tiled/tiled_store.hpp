#pragma once

#include <coset/simulation/store/select_priority.hpp>
#include <coset/simulation/store/term_store.hpp>
#include <coset/simulation/store/tiled/pass_gauge.hpp>
#include <coset/simulation/store/tiled/pass_kernels.hpp>
#include <coset/simulation/store/tiled/row_kernels.hpp>
#include <coset/simulation/store/tiled/row_lists.hpp>
#include <coset/simulation/store/tiled/saved_rows.hpp>
#include <coset/simulation/store/tiled/store_memory.hpp>
#include <coset/simulation/store/tiled/tiled_port.hpp>
#include <coset/simulation/store/tiled/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace coset::detail {

/// The back end for GPUs, and the portable form of the engine.
///
/// Rows stay where they lie. A pass sorts their numbers by a hash of their class, and teams take tiles of whole classes
/// through the window. The current terms are a range of rows that ends with the last.
///
/// `Special` has the hot kernels that run unless the store is made `portable`.
template <class Space, class Special = SpecializedKernels<Space>>
class TiledStore final : public TermStore {
 public:
  TiledStore(const Space& space, const StoreSettings& settings, bool portable)
      : TermStore(settings),
        space_(space),
        kernels_(space, portable, settings.room),
        rows_(space, budget_, format().row_words(), format().with_key_words(settings.most_key_words).row_words()),
        scratch_(space, budget_),
        block_(space, budget_),
        room_(settings.room),
        sorts_all_rows_(settings.merges) {}

  std::uint64_t size() const override { return size_; }
  double component_scale() const override { return gauge_.component_scale(); }
  std::uint64_t most_terms(int key_words) const override { return most_rows(format().with_key_words(key_words)); }
  double fullness() const override {
    return std::max<double>(size_, rows_in_pass_) / std::max(1.0, static_cast<double>(most_rows(format())));
  }

  void append(std::span<const Word> rows) override {
    const int words = format().row_words();
    const std::uint64_t end = size_ + rows.size() / words;
    reserve_rows(end, end);
    const Word* next = rows.data();
    rows_.for_each_run(size_, end, [&](Word* run, std::uint64_t count) {
      copy_to_space(space_, "coset::append_rows", next, count * words, run);
      next += count * words;
    });
    for (std::size_t at = 0; at < rows.size(); at += words) add_to_support(&rows[at]);
    size_ = static_cast<std::uint32_t>(end);
  }

  void copy_rows(const TermStore& other) override {
    const auto& source = dynamic_cast<const TiledStore&>(other);
    reserve_rows(source.size_, source.size_);
    rows_.copy_rows(source.rows_, 0, size_ = source.size_, 0);
    add_to_support(other.support().data());
  }

  void clear() override {
    size_ = 0;
    std::fill(support_.begin(), support_.end(), 0);
  }

  friend TiledPort<Space, TiledStore>;
  std::unique_ptr<RowPort> make_port(MemoryBudget& budget) override {
    sorts_all_rows_ = true;
    return std::make_unique<TiledPort<Space, TiledStore>>(space_, *this, budget);
  }

  void widen(int key_words) override {
    const RowShape from = format();
    const RowShape to = from.with_key_words(key_words);
    if (size_ > most_rows(to)) throw BudgetReached();
    if (scratch_.rows() > most_rows(to) / 2) scratch_.release();
    support_.resize(key_words);
    rows_.widen(size_, from, to);
  }

  PassOutcome pass(const Window& window) override {
    if (current_rows() == 0) return {};
    scratch_.reserve(current_rows(), most_rows(format()));
    const std::size_t gates = window.gates.size();
    TilePass pass = begin_pass(window);
    const std::size_t growth = window.growth_if_indivisible();
    if (gates > 1 && gauge_.wants_sample(pass.rows)) {
      const PassCounters& sample = sample_groups(pass);
      if (sample.crowded > tiled_tuning::most_crowded * probes) return hand_back(pass, pass.rows, sample, gates);
    }

    const std::uint32_t slices = slices_for(pass.rows);
    Births births;
    if (slices > 1) {
      run_slices(pass, slices, growth, births);
    } else {
      pass.order = scratch_.numbers(pass.rows);
      hash_classes(pass);
      run_tiles(pass, growth, births);
    }
    return end_pass(pass, gates, births);
  }

  void begin_group() override { group_starts_.push_back(size_); }
  void rejoin() override { group_starts_.pop_back(); }

  void apply(const KeyMap& map) override {
    if (map.truncates) scratch_.reserve(size_, most_rows(format()));
    std::fill(support_.begin(), support_.end(), 0);
    std::vector<Word> words(map.links.size() * sizeof(KeyMap::Link) / sizeof(Word));
    std::memcpy(words.data(), map.links.data(), words.size() * sizeof(Word));
    words.insert(words.end(), map.changed.begin(), map.changed.end());
    const auto* const links = reinterpret_cast<const KeyMap::Link*>(send_words(words));
    const auto* const changed = reinterpret_cast<const Word*>(links + map.links.size());
    RowState* const states = map.truncates ? scratch_.arrays().states : nullptr;
    Portable::map_rows(space_, {format(), rows_.table(), size_, links, changed, rule_, states, block_.report()});
    size_ -= set_aside(RowState::gone, receive_report().counters->gone, size_);
  }

  ExactSum total(std::span<const Word> state, double scale) override {
    if (size_ == 0) return {};
    std::vector<std::uint64_t> limbs(std::size_t{row_kernels().stripes()} * ExactSum::limb_count);
    Word* const sent = send_words(state, limbs.size());
    row_kernels().add_shares({{sent, static_cast<int>(state.size())}, scale}, sent + state.size());
    copy_to_host(space_, "coset::read_total", sent + state.size(), limbs.size(), limbs.data());
    ExactSum sum;
    for (std::size_t at = 0; at < limbs.size(); at += ExactSum::limb_count) sum.add_limbs(&limbs[at]);
    return sum;
  }

  void seed_adjoints(std::span<const Word> state) override {
    row_kernels().seed_adjoints({send_words(state), static_cast<int>(state.size())});
  }

  HeldWords hold(std::span<const Word> words, MemoryBudget& budget) const override {
    HeldWords held = hold_on(space_, words.size(), budget, small_table_words);
    copy_to_space(space_, "coset::send_table", words.data(), words.size(), held.get());
    return held;
  }

  SumCopy copy_out(MemoryBudget& budget) override { return {saved_rows().copy(budget), size_, support_}; }

  void copy_in(const SumCopy& copy) override {
    reserve_rows(copy.rows, copy.rows);
    rows_.copy_widened(copy.words.get(), copy.shape(), 0, copy.rows, format());
    size_ = static_cast<std::uint32_t>(copy.rows);
    std::ranges::copy(copy.support, support_.begin());
  }

  SavedAdjoints save_adjoints(MemoryBudget& budget) override {
    return saved_rows().tabulate_adjoints(send_words({}, 1), budget);
  }

  void restore_adjoints(const AdjointTable& saved) override { saved_rows().look_up_adjoints(saved); }

  std::vector<double> look_up(const HostKeyIndex& keys) override {
    KeyIndex index = keys.view();
    std::vector<Word> words(index.slots, index.slots + index.slot_count);
    words.insert(words.end(), index.keys, index.keys + keys.size() * index.stride);
    std::vector<double> values(keys.size());
    Word* const sent = send_words(words, values.size());
    index.slots = sent;
    index.keys = sent + index.slot_count;
    auto* const found = reinterpret_cast<double*>(sent + words.size());
    row_kernels().look_up(index, found);
    copy_to_host(space_, "coset::read_values", found, values.size(), values.data());
    return values;
  }

  void move_to_representatives(const SymmetryTable& table) override {
    row_kernels().move_to_representatives(table);
    support_all_of(table.qubits);
  }

  void merge_equal_keys() override {
    scratch_.reserve(size_, most_rows(format()));
    std::uint32_t* const hashes = scratch_.arrays().hashes;
    std::uint32_t* const order = scratch_.numbers(size_);
    row_kernels().hash_keys(hashes, order);
    scratch_.sort(hashes, order, size_, 32);
    row_kernels().merge_equal_keys(hashes, order);
  }

  Priority find_priority(std::uint64_t above, std::span<const Word> tie_hash, std::uint64_t stride) override {
    const std::uint64_t count = divide_up<std::uint64_t>(size_, stride);
    const auto [priorities, workspace] = scratch_.for_selection(count);
    row_kernels().write_priorities(send_words(tie_hash), stride, priorities);
    return select_priority(space_, priorities, count, share_of_sample(above, count), *workspace);
  }

  NormSums drop_up_to(Priority last_dropped, std::span<const Word> tie_hash, double scale) override {
    NormSums dropped;
    for (std::size_t group = 0; group < group_starts_.size(); ++group) {
      const Extent rows = extent(group);
      scratch_.reserve(rows.size(), most_rows(format()));
      const PriorityCut cut{last_dropped, send_words(tie_hash), scale};
      row_kernels().mark_dropped(cut, rows.begin, rows.size(), scratch_.arrays().states, block_.report());
      const PassCounters& counters = *block_.receive().counters;
      dropped += counters.dropped.small;
      close_gap(group, set_aside(rows, RowState::gone, counters.gone, rows.size()));
    }
    return dropped;
  }

  std::vector<std::uint64_t> own_groups() const override {
    std::vector<std::uint64_t> sizes(group_starts_.size());
    for (std::size_t group = 0; group < sizes.size(); ++group) sizes[group] = extent(group).size();
    return sizes;
  }

  void visit_group(std::size_t group, const RowVisitor& visit) const override {
    std::vector<Word> copy;
    rows_.for_each_run(extent(group).begin, extent(group).end, [&](const Word* run, std::uint64_t count) {
      copy.resize(count * format().row_words());
      copy_to_host(space_, "coset::read_rows", run, copy.size(), copy.data());
      visit(copy);
    });
  }

  void release_scratch() override { scratch_.release(); }

 private:
  using Portable = PortableKernels<Space>;

  /// How many rows of a sample are looked at.
  static constexpr std::uint32_t probes = 1024;

  std::size_t depth() const { return group_starts_.size() - 1; }
  std::uint32_t current_rows() const { return size_ - group_starts_.back(); }
  RowKernels<Space> row_kernels() const { return {space_, format(), rows_.table(), size_}; }
  SavedRows<Space> saved_rows() const { return {space_, {rows_.table(), 0, format().row_words()}, format(), size_}; }

  /// Sends a fresh Report, and `words` followed by so many `zeros`. Returns where the words lie.
  Word* send_words(std::span<const Word> words, std::size_t zeros = 0) {
    struct Words {
      Words(Arena& arena, std::size_t count) : first(arena.take<Word>(count)) {}
      Word* first;
    };
    const auto fill = [&](const Words& host, const Words&) { std::ranges::copy(words, host.first); };
    return block_.template send<Words>(format(), support_, fill, words.size() + zeros).first;
  }

  /// Removes the last `count` rows of a group. Each later group moves down by filling the gap from its own end.
  void close_gap(std::size_t group, std::uint32_t count) {
    while (++group < group_starts_.size()) {
      const Extent rows = extent(group);
      const std::uint32_t moved = std::min(count, rows.size());
      rows_.copy_rows(rows_, rows.end - moved, moved, rows.begin - count);
      group_starts_[group] -= count;
    }
    size_ -= count;
  }

  Extent extent(std::size_t group) const {
    return {group_starts_[group], group < depth() ? group_starts_[group + 1] : size_};
  }

  /// Sends the window's tables, and describes the pass as far as grouping needs.
  TilePass begin_pass(const Window& window) {
    const ChannelArrays arrays(window);
    const auto fill = [&](TileTables& host, TileTables& device) {
      host.fill(window, arrays, ++passes_);
      device.largest_component = host.largest_component;
    };
    const auto tables = block_.template send<TileTables>(format(), support_, fill, window, arrays, format());
    TilePass pass{tables,        block_.report(),      rule_,         mix_bits(passes_),
                  rows_.table(), group_starts_.back(), current_rows()};
    pass.hashes = scratch_.arrays().hashes;
    pass.first_free = pass.rows;
    pass.states = scratch_.arrays().states;
    return pass;
  }

  /// What the tiles of a pass have done with the free rows.
  struct Births {
    std::uint64_t counted = 0;  ///< PassCounters::appended before the last tiles ran
    std::uint32_t parents = 0;  ///< the rows of those tiles
    std::uint64_t refused = 0;  ///< the most rows that tiles asked for at one time, if they did not get all
  };

  void hash_classes(TilePass& pass) {
    pass.idle_hash = ~0U >> (32 - gauge_.hash_bits(std::uint64_t{pass.rows} * pass.stride));
    kernels_.hash_classes(pass);
  }

  void sort_by_class(const TilePass& pass) {
    scratch_.sort(pass.hashes, pass.order, pass.rows, static_cast<int>(std::bit_width(pass.idle_hash)));
  }

  const PassCounters& sample_groups(TilePass sample) {
    sample.stride = tiled_tuning::sample_stride;
    sample.rows /= sample.stride;
    sample.order = scratch_.numbers(sample.rows);
    kernels_.plan(sample, 0);
    hash_classes(sample);
    sort_by_class(sample);
    Portable::count_crowded(space_, sample, probes);
    return *block_.receive().counters;
  }

  /// Sorts the rows of a pass or a slice, whose hashes are known, and takes them through the window.
  void run_tiles(TilePass pass, std::size_t growth, Births& births) {
    sort_by_class(pass);
    const auto plan = kernels_.plan(pass, growth);
    reserve_rows(size_, size_ + births.counted + gauge_.free_rows(pass.rows, size_));
    pass.table = rows_.table();
    pass.free_rows = static_cast<std::uint32_t>(std::min(rows_.capacity(), most_rows(format())) - size_);
    pass.crossing = scratch_.extents(plan.extents);
    kernels_.run_tiles(pass, plan);
    births.parents = pass.rows;
  }

  std::uint32_t slices_for(std::uint64_t rows) const {
    const std::uint64_t share = most_rows(format()) / tiled_tuning::most_slices;
    const std::uint64_t most = room_ != 0 ? 4 * room_ : std::max<std::uint64_t>(share, tiled_tuning::least_slice_rows);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(divide_up(rows, most), tiled_tuning::most_slices));
  }

  void run_slices(TilePass whole, std::uint32_t slices, std::size_t growth, Births& births) {
    const auto room = static_cast<std::uint32_t>(tiled_tuning::most_slice_share * whole.rows / slices) + 64;
    hash_classes(whole);
    const RowStates states{whole.states, whole.rows};
    TilePass part = whole;
    part.hashes = scratch_.numbers(std::uint64_t{2} * room);
    part.order = part.hashes + room;
    for (std::uint32_t number = 0; number < slices; ++number) {
      const Slice slice{whole.hashes, states, whole.idle_hash, slices, number, part.hashes, part.order, room};
      slice.list(space_, &whole.report.counters->sliced);
      PassCounters& counters = *block_.receive().counters;
      count_births(counters, births);
      part.rows = std::exchange(counters.sliced, 0);
      const auto moved = static_cast<std::uint32_t>(std::min(counters.appended, counters.gone));
      const auto end = static_cast<std::uint32_t>(whole.rows + counters.appended);
      births.counted = counters.appended -= moved;
      counters.gone -= moved;
      counters.handed_back += part.rows > room ? part.rows : 0;
      counters.holes = 0;
      std::ranges::fill(counters.taken, 0);
      std::ranges::fill(counters.passed_on, 0);
      block_.send_counters();
      const RowRange range{rows_.table(), whole.first_row, format().row_words()};
      Refill{range, {end - moved, end}, states, scratch_.holes(moved), &whole.report.counters->holes}.run(space_);
      if (part.rows > room) {
        slice.mark_handed_back(space_);
      } else if (part.rows > 0) {
        run_tiles(part, growth, births);
      }
    }
  }

  /// Leaves in `counters.appended` the rows that were granted, and learns how many to keep free.
  void count_births(PassCounters& counters, Births& births) {
    gauge_.learn_growth(counters.appended - births.counted, std::exchange(births.parents, 0), size_);
    if (counters.refused_at == 0) return;
    births.refused = std::max(births.refused, counters.appended);
    counters.appended = ~std::exchange(counters.refused_at, 0);
  }

  PassOutcome end_pass(const TilePass& pass, std::size_t gates, Births births) {
    const Report report = receive_report();
    PassCounters& counters = *report.counters;
    count_births(counters, births);
    // New terms come before the dropped ones go. Under a tight budget, that holds for only one slice at a time.
    const double slice_share = std::min(1.0, static_cast<double>(tiled_tuning::least_slice_rows) / pass.rows);
    rows_in_pass_ = size_ + slice_share * static_cast<double>(counters.appended);
    size_ += static_cast<std::uint32_t>(counters.appended);
    size_ -= set_aside(RowState::gone, counters.gone, pass.rows);
    const std::uint32_t handed_back = set_aside(RowState::handed_back, counters.handed_back, pass.rows);

    gauge_.learn_groups(counters.groups, pass.rows - counters.handed_back);
    PassOutcome outcome = hand_back(pass, handed_back, counters, gates);
    outcome.is_full = births.refused != 0 && yields_at_budget_ && rows_.capacity() >= most_rows(format());
    if (births.refused != 0 && !outcome.is_full) reserve_rows(rows_.capacity() + 1, size_ + births.refused);
    if (differentiates_) outcome.slopes.assign(report.slopes, report.slopes + gates);
    return outcome;
  }

  /// Makes the last `rows` the current terms, unless there are none.
  PassOutcome hand_back(const TilePass& pass, std::uint32_t rows, const PassCounters& counters, std::size_t gates) {
    const double share = static_cast<double>(rows) / pass.rows;
    if (depth() == 0) gauge_.resize_windows(pass.tables, share);
    if (pass.rows >= size_ / 8) gauge_.learn_hand_back(share);
    if (rows == 0) return {};
    group_starts_.push_back(size_ - rows);
    return {rows, {counters.meetings, counters.meetings + gates}};
  }

  /// Waits for the kernels, and takes in what they dropped and reached.
  Report receive_report() {
    const Report report = block_.receive();
    add_to_support(report.support);
    dropped_ += report.counters->dropped;
    return report;
  }

  /// Moves the marked ones among the current rows to the end, and returns their number.
  std::uint32_t set_aside(RowState state, std::uint64_t marked, std::uint32_t stated_rows) {
    return set_aside({group_starts_.back(), size_}, state, marked, stated_rows);
  }

  std::uint32_t set_aside(Extent rows, RowState state, std::uint64_t marked, std::uint32_t stated_rows) {
    const auto [lists, states] = scratch_.arrays();
    std::uint32_t* const lengths = block_.report().counters->list_lengths[state == RowState::gone ? 0 : 1];
    const RowRange range{rows_.table(), rows.begin, format().row_words()};
    SetAside move{range, rows.size(), state,  static_cast<std::uint32_t>(marked), {states, stated_rows},
                  lists, nullptr,     lengths};
    move.late =
        2 * move.most_swaps() <= scratch_.rows() ? lists + move.most_swaps() : scratch_.numbers(move.most_swaps());
    move.run(space_);
    return move.marked;
  }

  /// The most rows that the budget holds together with their scratch, and that 32 bits can number.
  std::uint64_t most_rows(RowShape rows) const {
    using Scratch = PassScratch<Space>;
    const std::uint64_t bytes = budget_.limit() - budget_.limit() / (yields_at_budget_ ? 8 : 32);
    const std::uint64_t each = sizeof(Word) * rows.row_words() + Scratch::bytes_per_row;
    std::uint64_t affordable = bytes / (each + Scratch::bytes_per_sorted_row);
    // A port or a merge sorts all rows at once, and a pass only a slice. Their arrays have room to grow.
    const std::uint64_t fixed = 2 * Scratch::bytes_per_sliced_row * tiled_tuning::least_slice_rows;
    const std::uint64_t shared = Scratch::bytes_per_sliced_row / tiled_tuning::most_slices + 1;
    if (!sorts_all_rows_ && bytes > fixed) affordable = std::max(affordable, (bytes - fixed) / (each + shared));
    return std::min<std::uint64_t>(affordable, 0xf0000000) / rows_.page_rows() * rows_.page_rows();
  }

  /// Makes room for `wanted` rows if the budget allows, and throws BudgetReached if not even for `needed`.
  void reserve_rows(std::uint64_t needed, std::uint64_t wanted) {
    if (needed > most_rows(format())) throw BudgetReached();
    rows_.reserve(std::min(std::max(needed, wanted), most_rows(format())), most_rows(format()));
  }

  Space space_;
  PassKernels<Space, Special> kernels_;
  PagedRows<Space> rows_;
  PassScratch<Space> scratch_;
  KernelBlock<Space> block_;
  std::size_t room_;  // see EngineOverrides
  bool sorts_all_rows_;

  std::uint32_t size_ = 0;
  double rows_in_pass_ = 0;                     // the fewest that the last pass could have done with
  std::vector<std::uint32_t> group_starts_{0};  // the last is where the current terms start
  PassGauge gauge_;
  std::uint64_t passes_ = 0;
};

}  // namespace coset::detail
