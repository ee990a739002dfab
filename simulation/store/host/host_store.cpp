#include <coset/simulation/store/host/equal_keys.hpp>
#include <coset/simulation/store/host/host_store.hpp>
#include <coset/simulation/store/host/saved_pages.hpp>
#include <coset/simulation/store/host/scheduling.hpp>
#include <coset/simulation/store/host/tuning.hpp>
#include <coset/simulation/store/host/vector_dispatch.hpp>
#include <coset/simulation/store/host/workers.hpp>
#include <coset/simulation/terms/exact_sum.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace coset::detail {
namespace {

class HostStore final : public TermStore {
 public:
  HostStore(const StoreSettings& settings, HostExecution execution, InstructionSet instructions)
      : TermStore(settings),
        execution_(std::move(execution)),
        instructions_(instructions),
        room_(settings.room),
        is_asked_to_stop_(settings.is_interrupted),
        pool_(budget_, execution_.allocate, format().with_key_words(settings.most_key_words).row_words()),
        workers_(affordable_threads(execution_.threads), execution_, pool_, budget_) {}

  std::uint64_t size() const override {
    std::uint64_t rows = 0;
    for (const PageGroup& group : groups_) rows += group.rows;
    return rows;
  }

  std::uint64_t most_terms(int key_words) const override {
    const std::uint64_t pages = most_pages();
    const std::uint64_t cached = std::min<std::uint64_t>(pages / 2, workers_.size() * PagePool::most_cached_pages);
    return (pages - cached) * pool_.rows_per_page(format().with_key_words(key_words).row_words());
  }

  double fullness() const override {
    const auto bytes = static_cast<double>(size() * format().row_words() * sizeof(Word));
    return bytes / std::max(1.0, host_tuning::most_row_share * static_cast<double>(budget_.limit()));
  }

  double component_scale() const override { return gauge_.scale(); }

  void append(std::span<const Word> rows) override {
    const int words = format().row_words();
    for (std::size_t at = 0; at < rows.size(); at += words) {
      copy_words(&rows[at], words, workers_[0].done.append(words, workers_[0].pages));
      add_to_support(&rows[at]);
    }
    collect(&Worker::done, groups_.back());
  }

  void widen(int key_words) override {
    const RowShape from = format();
    const RowShape to = from.with_key_words(key_words);
    std::vector<PageGroup> narrow = std::exchange(groups_, std::vector<PageGroup>(groups_.size()));
    support_.resize(key_words);
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const auto finish = [&] { collect(&Worker::done, groups_[group]); };
      or_else(finish, [&] {
        workers_.for_each_page("coset::widen", narrow[group], [&](Worker& worker, Page* page) {
          for (std::size_t i = 0; i < page->rows; ++i) {
            const Word* const row = page->words() + i * from.row_words();
            Word* const wide = worker.done.append(to.row_words(), worker.pages);
            std::fill(std::copy_n(row, from.key_words(), wide), wide + key_words, 0);
            std::copy(row + from.key_words(), row + from.row_words(), wide + key_words);
          }
          worker.pages.give(page);
        });
      });
      finish();
    }
  }

  void copy_rows(const TermStore& other) override {
    const int words = format().row_words();
    PageGroup source = dynamic_cast<const HostStore&>(other).groups_.front();
    workers_.for_each_page("coset::copy_rows", source, [&](Worker& worker, const Page* page) {
      for (std::size_t i = 0; i < page->rows; ++i) {
        copy_words(page->words() + i * words, words, worker.done.append(words, worker.pages));
      }
    });
    collect(&Worker::done, groups_.back());
    add_to_support(other.support().data());
  }

  void clear() override {
    for (Page* page : std::exchange(groups_.back(), {}).pages) workers_[0].pages.give(page);
    std::ranges::fill(support_, 0);
  }

  PassOutcome pass(const Window& window) override {
    free_rows_ = static_cast<std::int64_t>(most_terms(key_words())) - static_cast<std::int64_t>(size());
    was_interrupted_ = false;
    PageGroup input = std::exchange(groups_.back(), {});
    const std::uint64_t rows = input.rows;
    const auto entries = static_cast<std::uint64_t>(static_cast<double>(rows) * growth_);
    const int workers = affordable_workers(rows, workers_.workers_for(entries));
    const std::size_t bins = bin_count(rows, workers);
    const std::size_t room = window.growth_if_indivisible() != 0 ? std::size_t{1} << 28 : bin_room(entries / bins);
    for (Worker& worker : workers_) {
      worker.bins.resize(bins);
      worker.yield = {{}, 0, support_, std::vector<std::uint64_t>(differentiates_ ? window.gates.size() : 0)};
    }

    std::size_t largest_component = 0;
    or_else([&] { salvage(input); },
            [&] {
              if (bins == 1 && workers == 1 && static_cast<double>(rows) < host_tuning::bin_entries) {
                put_in_one_bin(input);
              } else {
                const ClassHashProgram grouping(window, format(), ++passes_, instructions_);
                largest_component = grouping.largest_component;
                scatter(grouping, input, workers);
              }
              run_bins(BinProgram(window, format(), rule_, room, growth_, instructions_), bins, workers);
            });

    for (Worker& worker : workers_) worker.bin.free_outgrown();
    input.pages.clear();
    groups_.back().pages = std::move(input.pages);  // its memory needs no page faults
    collect(&Worker::done, groups_.back());
    PageGroup handed_back;
    collect(&Worker::handed_back, handed_back);
    const std::uint64_t grown = take_yields();
    if (rows > handed_back.rows)
      growth_ = std::max(1.0, static_cast<double>(grown) / static_cast<double>(rows - handed_back.rows));
    PassOutcome outcome{.handed_back = handed_back.rows};
    outcome.slopes.resize(workers_[0].yield.slopes.size());
    std::uint64_t largest_bin = 0;
    for (const Worker& worker : workers_) {
      largest_bin = std::max(largest_bin, worker.yield.largest);
      outcome.is_full = outcome.is_full || worker.yield.is_full;
      for (std::size_t gate = 0; gate < outcome.slopes.size(); ++gate)
        outcome.slopes[gate] += worker.yield.slopes[gate];
    }
    if (groups_.size() == 1 && static_cast<double>(rows) >= host_tuning::bin_entries) {
      const std::uint64_t bin_limit =
          std::min<std::uint64_t>(bin_room(grown / bins) / 2, workers > 1 ? grown / workers : room);
      gauge_.learn({largest_component, growth_, largest_bin, bin_limit, handed_back.rows > 0});
    }
    if (handed_back.rows > 0) groups_.push_back(std::move(handed_back));
    return outcome;
  }

  void begin_group() override { groups_.emplace_back(); }

  void rejoin() override {
    const PageGroup last = std::move(groups_.back());
    groups_.pop_back();
    groups_.back().pages.insert(groups_.back().pages.end(), last.pages.begin(), last.pages.end());
    groups_.back().rows += last.rows;
  }

  void apply(const KeyMap& map) override {
    const MapProgram program(map, support_, format(), rule_, instructions_);
    std::fill(support_.begin(), support_.end(), 0);
    for (PageGroup& group : groups_) {
      for (Worker& worker : workers_) worker.yield = {{}, 0, support_};
      workers_.for_each_page_run(
          "coset::map", workers_.workers_for(group.rows / 2), group,
          [&](Worker& worker, std::span<Page*> pages) { worker.mapper.map(program, pages, pool_, worker.yield); });
      group.rows = take_yields();
    }
  }

  ExactSum total(std::span<const Word> state, double scale) override {
    const RowShare share_of{{state.data(), static_cast<int>(state.size())}, scale};
    const RowShape shape = format();
    std::vector<ExactSum> sums(workers_.size());
    for_each_row("coset::add_shares", [&](std::size_t worker, const Word* row) {
      const double share = share_of(shape, row);
      if (share != 0) sums[worker].add(share);
    });
    for (std::size_t worker = 1; worker < sums.size(); ++worker) sums[0].add_limbs(sums[worker].limbs());
    return sums[0];
  }

  void seed_adjoints(std::span<const Word> state) override {
    const SlotState view{state.data(), static_cast<int>(state.size())};
    for_each_row("coset::seed_adjoints",
                 [view, shape = format()](std::size_t, Word* row) { seed_adjoint(shape, row, view); });
  }

  HeldWords hold(std::span<const Word> words, MemoryBudget& budget) const override {
    HeldWords held = hold_on_host(words.size(), budget, small_table_words);
    std::ranges::copy(words, held.get());
    return held;
  }

  SumCopy copy_out(MemoryBudget& budget) override { return copy_pages(groups_.back(), support_, workers_, budget); }

  void copy_in(const SumCopy& copy) override {
    write_copy(copy, format(), workers_);
    collect(&Worker::done, groups_.back());
    std::ranges::copy(copy.support, support_.begin());
  }

  SavedAdjoints save_adjoints(MemoryBudget& budget) override {
    return tabulate_adjoints(groups_.back(), format(), workers_, budget);
  }

  void restore_adjoints(const AdjointTable& saved) override {
    look_up_adjoints(saved, groups_.back(), format(), workers_);
  }

  std::vector<double> look_up(const HostKeyIndex& keys) override {
    std::vector<double> values(keys.size());
    for_each_row("coset::look_up", [&, shape = format()](std::size_t, const Word* row) {
      if (const std::uint64_t found = keys.view().find(row); found != KeyIndex::none) values[found] = shape.value(row);
    });
    return values;
  }

  void move_to_representatives(const SymmetryTable& table) override {
    const auto move_rows = [&, shape = format()](Worker&, std::span<Page*> pages) {
      run_host_kernel(instructions_, [&] {
        for (Page* page : pages) {
          for (std::size_t i = 0; i < page->rows; ++i)
            table.move_to_representative(page->words() + i * shape.row_words(), shape.key_words());
        }
      });
    };
    workers_.for_each_page_run("coset::move_to_representatives", workers_.workers_for(size() * table.blocks()),
                               groups_.back(), move_rows);
    support_all_of(table.qubits);
  }

  void merge_equal_keys() override {
    PageGroup input = std::exchange(groups_.back(), {});
    const int workers = affordable_workers(input.rows, workers_.workers_for(input.rows));
    or_else([&] { salvage(input); },
            [&] { merge_in_bins(input, format(), bin_count(input.rows, workers), workers_, workers, budget_); });
    collect(&Worker::done, groups_.back());
  }

  Priority find_priority(std::uint64_t above, std::span<const Word> tie_hash, std::uint64_t stride) override {
    PageGroup sample;
    std::uint64_t seen = 0;
    for (const PageGroup& group : groups_) {
      for (Page* page : group.pages) {
        if (page->rows == 0 || seen++ % stride != 0) continue;
        sample.pages.push_back(page);
        sample.rows += page->rows;
      }
    }
    const MemoryBudget::Claim claim = budget_.claim(room_to_select(sample.rows) * sizeof(Priority));
    const HostBytes memory =
        execution_.allocate("coset::priorities", room_to_select(sample.rows) * sizeof(Priority), 64);
    auto* const priorities = reinterpret_cast<Priority*>(memory.get());
    std::atomic<std::uint64_t> written = 0;
    const RowShape shape = format();
    workers_.for_each_page("coset::write_priorities", sample, [&](Worker&, const Page* page) {
      Priority* const to = &priorities[written.fetch_add(page->rows)];
      for (std::size_t i = 0; i < page->rows; ++i) {
        to[i] = priority_of(shape, page->words() + i * shape.row_words(), tie_hash.data());
      }
    });
    return execution_.select(priorities, sample.rows, share_of_sample(above, sample.rows));
  }

  NormSums drop_up_to(Priority last_dropped, std::span<const Word> tie_hash, double scale) override {
    const PriorityCut cut{last_dropped, tie_hash.data(), scale};
    const RowShape shape = format();
    const int words = shape.row_words();
    for (Worker& worker : workers_) worker.yield = {};
    for (PageGroup& group : groups_) {
      PageGroup input = std::exchange(group, {});
      const auto keep_rest = [&](Worker& worker, Page* page) {
        for (const Word* row = page->words(); row != page->words() + page->rows * words; row += words) {
          if (cut.drops(shape, row, worker.yield.dropped.small)) continue;
          copy_words(row, words, worker.done.append(words, worker.pages));
        }
        worker.pages.give(page);
      };
      workers_.for_each_page("coset::drop_rows", input, keep_rest);
      collect(&Worker::done, group);
    }
    NormSums dropped;
    for (const Worker& worker : workers_) dropped += worker.yield.dropped.small;
    return dropped;
  }

  std::vector<std::uint64_t> own_groups() const override {
    std::vector<std::uint64_t> sizes(groups_.size());
    std::ranges::transform(groups_, sizes.begin(), &PageGroup::rows);
    return sizes;
  }

  void visit_group(std::size_t group, const RowVisitor& visit) const override {
    for (const Page* page : groups_[group].pages) visit({page->words(), page->rows * format().row_words()});
  }

  std::unique_ptr<RowPort> make_port(MemoryBudget& /*budget*/) override {
    return make_host_port(*this, groups_, workers_, pool_, instructions_);
  }

  void release_scratch() override {
    for (Worker& worker : workers_) worker.bin = Bin(budget_, execution_.allocate);
  }

 private:
  bool is_interrupted() {
    if (is_asked_to_stop_()) was_interrupted_ = true;
    return was_interrupted_;
  }

  template <class CleanUp, class Work>
  static void or_else(CleanUp&& clean_up, Work&& work) {
    try {
      work();
    } catch (...) {
      clean_up();
      throw;
    }
  }

  // The rest of the budget is for the bins, and for the pages that grouping leaves part empty.
  std::uint64_t most_pages() const { return budget_.limit() / 5 * 3 / pool_.page_bytes(); }

  /// The threads' caches may hold half of the pages.
  int affordable_threads(int threads) const {
    return static_cast<int>(std::clamp<std::uint64_t>(most_pages() / 2 / PagePool::most_cached_pages, 1, threads));
  }

  double affordable_bin_entries() const {
    const std::uint64_t entries = budget_.limit() / 12 / workers_.size() / BinArrays::bytes_per_entry(format());
    return static_cast<double>(std::max<std::uint64_t>(entries, block_rows));
  }

  /// `mean` is the number of entries that a bin is expected to have.
  std::size_t bin_room(std::uint64_t mean = 0) const {
    if (room_ != 0) return room_;
    const std::uint64_t wanted = std::max(host_tuning::most_bin_entries, host_tuning::most_bin_share * mean);
    return static_cast<std::size_t>(std::min(affordable_bin_entries(), static_cast<double>(wanted)));
  }

  /// How many pages may be left part empty. Every worker leaves one for every bin.
  double spare_pages(std::uint64_t rows) const {
    const double pages = static_cast<double>(rows) / static_cast<double>(pool_.rows_per_page(format().row_words()));
    const double bytes = std::min({static_cast<double>(budget_.left()) / 8, host_tuning::most_spare_bytes,
                                   host_tuning::spare_bytes_per_thread * static_cast<double>(workers_.size())});
    return std::max(pages / 3, bytes / static_cast<double>(pool_.page_bytes()));
  }

  /// More workers mean fewer bins, and so larger ones, which a tight budget cannot hold.
  int affordable_workers(std::uint64_t rows, int workers) const {
    const double least_bins = 1 + static_cast<double>(rows) * growth_ / (affordable_bin_entries() / 2);
    return static_cast<int>(std::clamp<double>(spare_pages(rows) / least_bins, 1, workers));
  }

  std::size_t bin_count(std::uint64_t rows, int workers) const {
    const double wanted =
        static_cast<double>(rows) * growth_ / std::min(host_tuning::bin_entries, static_cast<double>(bin_room()) / 2);
    const double bins = std::min(
        {std::max(wanted, workers > 1 ? 4.0 * workers : 1), spare_pages(rows) / workers, host_tuning::most_bins});
    return static_cast<std::size_t>(std::max(1.0, bins));
  }

  template <class Work>
  void for_each_row(const char* label, Work&& work) {
    const int words = format().row_words();
    workers_.for_each_page(label, groups_.back(), [&](Worker& worker, Page* page) {
      for (std::size_t i = 0; i < page->rows; ++i) work(&worker - &workers_[0], page->words() + i * words);
    });
  }

  void scatter(const ClassHashProgram& program, PageGroup& input, int workers) {
    workers_.for_each_page_run("coset::group_classes", workers, input, [&](Worker& worker, std::span<Page*> pages) {
      if (!is_interrupted()) return worker.binner.scatter(program, pages, worker.bins, worker.done, worker.pages);
      for (Page*& page : pages) {
        page->next = nullptr;
        worker.handed_back.adopt(std::exchange(page, nullptr));
      }
    });
  }

  /// A sum that fits in one bin needs no classes, which take longer to work out than it takes to run.
  void put_in_one_bin(PageGroup& input) {
    const int words = format().row_words();
    workers_.for_each_page_run("coset::group_classes", 1, input, [&](Worker& worker, std::span<Page*> pages) {
      for (Page*& page : pages) {
        for (std::size_t i = 0; i < page->rows; ++i)
          copy_words(page->words() + i * words, words, worker.bins[0].append(words, worker.pages));
        worker.pages.give(std::exchange(page, nullptr));
      }
    });
  }

  void run_bins(const BinProgram& program, std::size_t bins, int workers) {
    std::vector<std::uint64_t> sizes(bins);
    for (int from = 0; from < workers; ++from) {
      for (std::size_t bin = 0; bin < bins; ++bin) sizes[bin] += workers_[from].bins[bin].words();
    }
    BinQueue queue(sizes, workers);
    workers_.for_each_task("coset::run_bins", workers, bins, [&](Worker& worker, std::size_t place) {
      const std::size_t bin = queue.bin_at(place);
      std::vector<Page*>& chains = worker.chains;
      chains.clear();
      for (int from = 0; from < workers; ++from) {
        if (Page* chain = workers_[from].bins[bin].release(format().row_words())) chains.push_back(chain);
      }
      const Bin::Output output{worker.done, worker.pages, worker.yield, yields_at_budget_ ? &free_rows_ : nullptr};
      // Once the run is interrupted, the bins may hold only parts of classes.
      const bool is_tried = !is_interrupted() && !queue.is_hopeless(place);
      const bool fits = chains.empty() || (is_tried && worker.bin.run(program, chains, output));
      queue.note(place, fits);
      for (Page* page : chains) {
        if (!fits) worker.handed_back.adopt(page);
        while (fits && page != nullptr) worker.pages.give(std::exchange(page, page->next));
      }
    });
  }

  void collect(PageWriter Worker::* writer, PageGroup& group) {
    for (Worker& worker : workers_) group.rows += (worker.*writer).move_to(group.pages, format().row_words());
  }

  /// Takes in what the workers dropped and reached, and returns the entries that they counted.
  std::uint64_t take_yields() {
    std::uint64_t entries = 0;
    for (const Worker& worker : workers_) {
      dropped_ += worker.yield.dropped;
      add_to_support(worker.yield.support.data());
      entries += worker.yield.entries;
    }
    return entries;
  }

  /// Gathers the rows that a failed pass left lying about, so that they can be visited.
  void salvage(const PageGroup& input) {
    for (Worker& worker : workers_) {
      for (PageChain& bin : worker.bins) worker.done.adopt(bin.release(format().row_words()));
    }
    collect(&Worker::done, groups_.back());
    collect(&Worker::handed_back, groups_.back());
    std::copy_if(input.pages.begin(), input.pages.end(), std::back_inserter(groups_.back().pages),
                 [](const Page* page) { return page != nullptr; });
  }

  HostExecution execution_;
  InstructionSet instructions_;
  std::size_t room_;
  std::function<bool()> is_asked_to_stop_;
  PagePool pool_;
  Workers workers_;
  std::vector<PageGroup> groups_{1};  // the last is the current one
  double growth_ = 1;                 // entries for each row, in the last pass
  ScaleGauge gauge_;
  std::uint64_t passes_ = 0;
  std::atomic<std::int64_t> free_rows_ = 0;
  std::atomic<bool> was_interrupted_ = false;  // in this pass
};

}  // namespace

std::unique_ptr<TermStore> make_host_store(const StoreSettings& settings, HostExecution execution,
                                           InstructionSet instructions) {
  return std::make_unique<HostStore>(settings, std::move(execution), instructions);
}

}  // namespace coset::detail
