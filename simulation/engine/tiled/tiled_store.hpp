#pragma once

#include <coset/simulation/engine/term_store.hpp>
#include <coset/simulation/engine/tiled/kernel_block.hpp>
#include <coset/simulation/engine/tiled/paged_rows.hpp>
#include <coset/simulation/engine/tiled/pass_kernels.hpp>
#include <coset/simulation/engine/tiled/pass_scratch.hpp>
#include <coset/simulation/engine/tiled/set_aside.hpp>
#include <coset/simulation/engine/tiled/tile_sizer.hpp>

#include <algorithm>
#include <bit>
#include <vector>

namespace coset::detail {

/// The back end for GPUs, and the portable form of the engine.
///
/// Rows stay where they lie. A pass sorts their numbers by a hash of their class, and teams take tiles of whole classes
/// through the window. The current terms are a range of rows that ends with the last.
template <class Space>
class TiledStore final : public TermStore {
 public:
  TiledStore(const Space& space, const StoreSettings& settings, bool portable)
      : TermStore(settings),
        space_(space),
        portable_(portable),
        sizer_(settings.room),
        rows_(space, budget_, RealRows(settings.most_key_words).row_words()),
        scratch_(space, budget_),
        block_(space, budget_) {}

  std::uint64_t size() const override { return size_; }
  double component_scale() const override { return sizer_.component_scale(); }
  double bytes_per_term() const override { return static_cast<double>(bytes_per_row(format())); }

  void append(std::span<const Word> rows) override {
    const int words = format().row_words();
    const std::uint64_t end = size_ + rows.size() / words;
    reserve_rows(end, end);
    const Word* next = rows.data();
    rows_.for_each_run(size_, end, [&](Word* run, std::uint64_t count) {
      copy_to_space(space_, next, count * words, run);
      next += count * words;
    });
    for (std::size_t at = 0; at < rows.size(); at += words) add_to_support(&rows[at]);
    size_ = static_cast<std::uint32_t>(end);
  }

  void widen(int key_words) override {
    const RealRows from = format();
    const RealRows to(key_words);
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

    // Terms that were handed back are likely to lie in large classes. Where it pays, a sample tells.
    TileSize size = depth() == 0 ? TileSize::small : TileSize::large;
    if (pass.rows >= tiled_tuning::least_sampled_rows && gates > 1) {
      const PassCounters& sample = sample_groups(pass, gates);
      if (sample.crowded[1] > tiled_tuning::most_crowded_for_large * probes)
        return hand_back(pass, pass.rows, sample, gates);
      size = sample.crowded[0] > tiled_tuning::most_crowded_for_small * probes ? TileSize::large : TileSize::small;
    }

    reserve_rows(size_, size_ + static_cast<std::uint64_t>(headroom_ * pass.rows));
    pass.table = rows_.table();
    pass.free_rows = static_cast<std::uint32_t>(std::min(rows_.capacity(), most_rows(format())) - size_);
    pass.shape = shape(size, gates);
    pass.crossing = scratch_.crossing_groups(pass.tiles());
    group(pass);
    Portable::find_crossing_groups(space_, pass);
    kernels(size).run_tiles(pass);
    return end_pass(pass, gates);
  }

  void rejoin() override { group_starts_.pop_back(); }

  void apply(const KeyMap& map) override {
    struct Links {
      Links(Arena& arena, std::size_t count) : links(arena.take<KeyMap::Link>(count)) {}
      KeyMap::Link* links;
    };
    if (map.truncates) scratch_.reserve(size_, most_rows(format()));
    std::fill(support_.begin(), support_.end(), 0);
    const auto fill = [&](const Links& host, const Links&) { std::ranges::copy(map.links, host.links); };
    const auto sent = block_.template send<Links>(support_, fill, map.links.size());
    RowState* const states = map.truncates ? scratch_.arrays().states : nullptr;
    Portable::map_rows(space_, {format(), rows_.table(), size_, sent.links, truncation_, states, block_.report()});
    size_ -= set_aside(RowState::gone, receive_report().gone, size_);
  }

  double value(std::span<const Word> ones) override {
    constexpr std::size_t limb_count = std::size_t{Portable::value_stripes} * ExactSum::limb_count;
    struct Sums {
      Sums(Arena& arena, std::size_t words)
          : ones(arena.take<Word>(words)), limbs(arena.take<std::uint64_t>(limb_count)) {}
      Word* ones;
      std::uint64_t* limbs;
    };
    if (size_ == 0) return 0;
    const auto fill = [&](const Sums& host, const Sums&) { std::ranges::copy(ones, host.ones); };
    const auto sent = block_.template send<Sums>(support_, fill, ones.size());
    Portable::add_values(space_, format(), rows_.table(), size_, sent.ones, sent.limbs);
    std::vector<std::uint64_t> limbs(limb_count);
    copy_to_host(space_, sent.limbs, limb_count, limbs.data());
    ExactSum sum;
    for (std::size_t at = 0; at < limb_count; at += ExactSum::limb_count) sum.add_limbs(&limbs[at]);
    return sum.rounded();
  }

  void visit_rows(const RowVisitor& visit) const override {
    std::vector<Word> copy;
    rows_.for_each_run(0, size_, [&](const Word* run, std::uint64_t count) {
      copy.resize(count * format().row_words());
      copy_to_host(space_, run, copy.size(), copy.data());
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
  PassKernels<Space> kernels(TileSize size) const { return {space_, format(), size, portable_}; }
  TileShape shape(TileSize size, std::size_t gates) {
    return sizer_.shape(depth(), gates, format(), kernels(size).tile_bytes());
  }

  /// Sends the window's tables, and describes the pass as far as grouping needs.
  TilePass begin_pass(const Window& window) {
    const auto fill = [&](TileTables& host, TileTables& device) {
      host.fill(window, ++passes_);
      device.largest_component = host.largest_component;
    };
    const auto tables = block_.template send<TileTables>(support_, fill, window.gates.size(), key_words());
    TilePass pass{tables,        block_.report(),      truncation_,   mix_bits(passes_),
                  rows_.table(), group_starts_.back(), current_rows()};
    pass.hashes = scratch_.arrays().hashes;
    pass.order = scratch_.arrays().order;
    pass.states = scratch_.arrays().states;
    return pass;
  }

  /// Sorts the rows of a pass by the hash of their class.
  void group(TilePass& pass) {
    const int wanted_bits =
        static_cast<int>(std::bit_width(pass.rows)) + tiled_tuning::spare_hash_bits;
    const int bits = std::min(32, 8 * divide_up(wanted_bits, 8));
    pass.idle_hash = ~0U >> (32 - bits);
    kernels(TileSize::small).hash_classes(pass);
    scratch_.sort(pass.rows, bits);
  }

  const PassCounters& sample_groups(TilePass sample, std::size_t gates) {
    sample.stride = tiled_tuning::sample_stride;
    sample.rows /= sample.stride;
    group(sample);
    Portable::count_crowded(space_, sample, probes, shape(TileSize::small, gates), shape(TileSize::large, gates));
    return *block_.receive().counters;
  }

  PassOutcome end_pass(const TilePass& pass, std::size_t gates) {
    const PassCounters& counters = receive_report();
    size_ += static_cast<std::uint32_t>(counters.refused_at != 0 ? ~counters.refused_at : counters.appended);
    size_ -= set_aside(RowState::gone, counters.gone, pass.rows);
    const std::uint32_t handed_back = set_aside(RowState::handed_back, counters.handed_back, pass.rows);

    sizer_.observe_overflow(depth(), static_cast<double>(counters.overflowed) / pass.rows);
    // Windows come in patterns, so rows are kept free for the fastest growth of the last few.
    headroom_ =
        std::clamp(std::max(1.5 * static_cast<double>(counters.appended) / pass.rows, 0.9 * headroom_), 0.25, 2.0);
    if (counters.refused_at != 0) reserve_rows(rows_.capacity() + 1, size_ + counters.appended);
    return hand_back(pass, handed_back, counters, gates);
  }

  /// Makes the last `rows` the current terms, unless there are none.
  PassOutcome hand_back(const TilePass& pass, std::uint32_t rows, const PassCounters& counters, std::size_t gates) {
    if (depth() == 0) sizer_.observe_window(pass.tables.largest_component, static_cast<double>(rows) / pass.rows);
    if (rows == 0) return {};
    group_starts_.push_back(size_ - rows);
    return {rows, {counters.meetings, counters.meetings + gates}};
  }

  /// Waits for the kernels, and takes in what they dropped and reached.
  const PassCounters& receive_report() {
    const Report report = block_.receive();
    add_to_support(report.support);
    dropped_ += report.counters->dropped;
    return *report.counters;
  }

  /// Moves the marked ones among the current rows to the end, and returns their number.
  std::uint32_t set_aside(RowState state, std::uint64_t marked, std::uint32_t stated_rows) {
    const auto arrays = scratch_.arrays();
    const SetAside move{rows_.table(),
                        format().row_words(),
                        group_starts_.back(),
                        current_rows(),
                        state,
                        static_cast<std::uint32_t>(marked),
                        stated_rows,
                        arrays.states,
                        arrays.hashes,
                        arrays.order,
                        block_.report().counters->list_lengths[state == RowState::gone ? 0 : 1]};
    move.run(space_);
    return move.marked;
  }

  static std::size_t bytes_per_row(RealRows rows) {
    return sizeof(Word) * rows.row_words() + PassScratch<Space>::bytes_per_row;
  }

  /// The most rows that the budget holds together with their scratch, and that 32 bits can number.
  std::uint64_t most_rows(RealRows rows) const {
    const std::uint64_t affordable = (budget_.limit() - budget_.limit() / 32) / bytes_per_row(rows);
    return std::min<std::uint64_t>(affordable, 0xf0000000) / rows_.page_rows() * rows_.page_rows();
  }

  /// Makes room for `wanted` rows if the budget allows, and throws BudgetReached if not even for `needed`.
  void reserve_rows(std::uint64_t needed, std::uint64_t wanted) {
    if (needed > most_rows(format())) throw BudgetReached();
    if (std::max(needed, wanted) <= rows_.capacity()) return;
    rows_.reserve(std::min(std::max({needed, wanted, rows_.capacity() + rows_.capacity() / 8}), most_rows(format())));
  }

  Space space_;
  bool portable_;
  TileSizer sizer_;
  PagedRows<Space> rows_;
  PassScratch<Space> scratch_;
  KernelBlock<Space> block_;

  std::uint32_t size_ = 0;
  std::vector<std::uint32_t> group_starts_{0};  // the last is where the current terms start
  double headroom_ = 1;                         // free rows to have for each row of a pass
  std::uint64_t passes_ = 0;
};

}  // namespace coset::detail
