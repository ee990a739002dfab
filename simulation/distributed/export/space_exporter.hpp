// The Exporter for an execution space. It launches the work of emission.hpp and absorption.hpp in portable Kokkos,
// except that CUDA has its own premerge.
#pragma once

#include <coset/algorithms/radix_sort.hpp>
#include <coset/core/arena.hpp>
#include <coset/core/launch.hpp>
#include <coset/simulation/distributed/export/absorption.hpp>
#include <coset/simulation/distributed/export/emission.hpp>
#include <coset/simulation/distributed/export/export_way.hpp>
#include <coset/simulation/store/tiled/budgeted_buffer.hpp>
#include <coset/simulation/store/tiled/row_kernels.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/simulation/distributed/export/cuda/premerge.hpp>
#endif

#include <bit>
#include <numeric>
#include <vector>

namespace coset::detail {

template <class Space>
void find_positions(const Space& space, const EmissionJob& job, std::uint32_t* positions, std::uint32_t* order) {
  for_each_index(
      space, "coset::find_positions", job.source_count, KOKKOS_LAMBDA(std::uint64_t index) {
        order[index] = static_cast<std::uint32_t>(index);
        positions[index] = job.gate.position(job.source(order[index]));
      });
}

template <class Coefficient, class Space>
void emit_unmerged(const Space& space, const EmissionJob& job) {
  for_each_index(
      space, "coset::emit_rows", job.source_count, KOKKOS_LAMBDA(std::uint64_t index) {
        emit_alone<KokkosOps, Coefficient>(job, job.source(static_cast<std::uint32_t>(index)));
      });
}

template <class Coefficient, class Space>
void premerge_portably(const Space& space, const EmissionJob& job) {
  for_each_index(
      space, "coset::premerge", job.source_count, KOKKOS_LAMBDA(std::uint64_t index) {
        emit_merged<KokkosOps, Coefficient>(job, static_cast<std::uint32_t>(index));
      });
}

template <class Coefficient, class Space>
void premerge(const Space& space, const EmissionJob& job) {
  premerge_portably<Coefficient>(space, job);
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Coefficient>
void premerge(const Kokkos::Cuda& space, const EmissionJob& job) {
  const gpu::CurrentDevice current(space.cuda_device());
  gpu::premerge(space.cuda_stream(), job);
}
#endif

/// Copies the `count` emitted rows in the order of their labels, which are sorted, and finds where each label ends.
template <class Space>
void pack_blocks(const Space& space, const EmissionJob& job, std::uint32_t count, Word* packed, Word* block_ends) {
  const int words = job.gate.shape.row_words();
  const Word* const rows = job.rows;
  const std::uint32_t* const labels = job.labels;
  const std::uint32_t* const numbers = job.numbers;
  for_each_index(
      space, "coset::pack_blocks", count, KOKKOS_LAMBDA(std::uint64_t index) {
        copy_words(rows + std::size_t{numbers[index]} * words, words, packed + index * words);
      });
  for_each_index(
      space, "coset::find_block_ends", job.gate.key_owners.ranks() * ExportTables::blocks,
      KOKKOS_LAMBDA(std::uint64_t label) {
        block_ends[label] = first_above(labels, count, static_cast<std::uint32_t>(label));
      });
}

template <class Space>
void hash_arrivals(const Space& space, const AbsorptionJob& job) {
  for_each_index(
      space, "coset::hash_arrivals", job.row_count,
      KOKKOS_LAMBDA(std::uint64_t index) { hash_arrival(job, static_cast<std::uint32_t>(index)); });
}

template <class Coefficient, class Space>
void absorb_keys(const Space& space, const AbsorptionJob& job) {
  // On a GPU each thread takes many rows, so that few atomics are left.
  const std::uint32_t threads = is_host_space<Space> ? job.row_count : divide_up(job.row_count, 16U);
  for_each_index(
      space, "coset::absorb_keys", threads, KOKKOS_LAMBDA(std::uint64_t thread) {
        AbsorptionTally tally;
        for (std::uint64_t at = thread; at < job.row_count; at += threads) {
          absorb_key<KokkosOps, Coefficient>(job, static_cast<std::uint32_t>(at), tally);
        }
        add_atomically<KokkosOps>(job.counters->dropped.small, tally.small.sums());
        add_atomically<KokkosOps>(job.counters->dropped.heavy, tally.heavy.sums());
        if (tally.meetings != 0) KokkosOps::add(&job.counters->dropped.meetings, tally.meetings);
        if (tally.slope != 0) KokkosOps::add(&job.counters->slope, tally.slope);
      });
}

template <class Space>
class SpaceExporter final : public Exporter {
 public:
  SpaceExporter(const Space& space, MemoryBudget& budget, bool portable)
      : space_(space),
        portable_(portable),
        header_buffer_(space, budget),
        sources_(space, budget),
        source_lists_(space, budget),
        rows_(space, budget),
        row_lists_(space, budget),
        sort_(space, budget) {}

  void begin(const ExportGate& gate) override {
    gate_ = &gate;
    const std::vector<std::byte> zeros(layout_bytes<Header>(gate));
    auto* const memory = header_buffer_.template hold<std::byte>(zeros.size());
    copy_to_space(space_, "coset::clear_export_counters", zeros.data(), zeros.size(), memory);
    Arena arena(memory);
    header_ = {arena, gate};
    copy_to_space(space_, "coset::send_export_gate", gate.arrays().data(), gate.arrays().size(), header_.arrays);
    tables_ = gate.tables_at(header_.arrays);
  }

  Word* room_for_sources(std::uint64_t rows) override {
    return sources_.template hold<Word>(rows * tables_.shape.row_words());
  }

  Emission emit(std::uint64_t rows, MessageBuffer& buffer) override {
    if (!gate_->merges() || !gate_->checks()) return emit_batch(rows, gate_->merges(), buffer, nullptr);
    std::vector<Word> unmerged_rows;
    std::vector<Word> merged_rows;
    const Emission unmerged = emit_batch(rows, false, buffer, &unmerged_rows);
    Emission merged = emit_batch(rows, true, buffer, &merged_rows);
    gate_->check_within_unmerged(merged_rows.data(), merged.blocks, unmerged_rows.data(), unmerged.blocks);
    return merged;
  }

  Terms absorb(const Word* rows, std::span<const std::uint64_t> blocks) override {
    std::vector<Word> ends(blocks.size());
    std::partial_sum(blocks.begin(), blocks.end(), ends.begin());
    const std::uint32_t count = narrowed(ends.back());
    if (count == 0) return {nullptr, 0};
    copy_to_space(space_, "coset::send_block_ends", ends.data(), ends.size(), header_.block_ends);
    for_each_index(space_, "coset::clear_term_count", 1, Fill<std::uint64_t>{&header_.absorbed->terms, 0});

    auto* const lists = row_lists_.template hold<std::uint32_t>(2 * std::size_t{count});
    Word* const terms = rows_.template hold<Word>(std::size_t{count} * tables_.shape.row_words());
    const AbsorptionJob job{tables_,       rows,  count,           header_.block_ends, lists,
                            lists + count, terms, header_.support, header_.absorbed};
    hash_arrivals(space_, job);
    sort(job.hashes, job.order, count, 32);
    with_coefficient(tables_.shape, [&]<class Coefficient>(Coefficient) { absorb_keys<Coefficient>(space_, job); });
    return {terms, read_back(space_, "coset::read_term_count", &header_.absorbed->terms)};
  }

  Yield end() override {
    const AbsorptionCounters counters = read_back(space_, "coset::read_export_counters", header_.absorbed);
    Yield yield{counters.dropped, counters.slope, std::vector<Word>(tables_.shape.key_words())};
    copy_to_host(space_, "coset::read_export_support", header_.support, yield.support.size(), yield.support.data());
    return yield;
  }

 private:
  /// What lies in the memory of the kernels for as long as one gate takes.
  struct Header {
    Header() = default;
    Header(Arena& arena, const ExportGate& gate)
        : emitted(arena.take<EmissionCounters>(1)),
          absorbed(arena.take<AbsorptionCounters>(1)),
          support(arena.take<Word>(gate.tables().shape.key_words())),
          block_ends(arena.take<Word>(gate.tables().key_owners.ranks() * ExportTables::blocks)),
          arrays(arena.take<Word>(gate.arrays().size())) {}

    EmissionCounters* emitted = nullptr;
    AbsorptionCounters* absorbed = nullptr;
    Word* support = nullptr;
    Word* block_ends = nullptr;
    Word* arrays = nullptr;
  };

  /// Throws if there are too many rows for a row's number to share 32 bits with its block.
  static std::uint32_t narrowed(std::uint64_t rows) {
    if (rows >= (std::uint64_t{1} << 32) / ExportTables::blocks) throw BudgetReached();
    return static_cast<std::uint32_t>(rows);
  }

  Emission emit_batch(std::uint64_t source_count, bool merges, MessageBuffer& buffer, std::vector<Word>* copy) {
    const int words = tables_.shape.row_words();
    const std::size_t most_rows = narrowed(source_count * gate_->most_rows_per_source());
    auto* const lists = row_lists_.template hold<std::uint32_t>(2 * most_rows);
    const Word* const sources = room_for_sources(source_count);
    const std::uint32_t count = narrowed(source_count);
    Word* const rows = rows_.template hold<Word>(most_rows * words);
    EmissionJob job{tables_, sources, count, nullptr, nullptr, rows, lists, lists + most_rows, header_.emitted};
    for_each_index(space_, "coset::clear_emission_counters", 1, Fill<EmissionCounters>{header_.emitted, {}});
    if (merges) sort_sources(job);
    with_coefficient(tables_.shape, [&]<class Coefficient>(Coefficient) {
      if (!merges) return emit_unmerged<Coefficient>(space_, job);
      if (portable_) return premerge_portably<Coefficient>(space_, job);
      premerge<Coefficient>(space_, job);
    });
    const EmissionCounters counters = read_back(space_, "coset::read_emission_counters", header_.emitted);

    Emission emission{std::vector<std::uint64_t>(tables_.key_owners.ranks() * ExportTables::blocks),
                      counters.rows_premerged, counters.fallbacks};
    std::vector<std::uint64_t>& blocks = emission.blocks;
    sort(job.labels, job.numbers, counters.rows, static_cast<int>(std::bit_width(blocks.size() - 1)));
    Word* const packed = buffer.resize(std::size_t{counters.rows} * words);
    pack_blocks(space_, job, counters.rows, packed, header_.block_ends);
    copy_to_host(space_, "coset::read_block_ends", header_.block_ends, blocks.size(), blocks.data());
    std::adjacent_difference(blocks.begin(), blocks.end(), blocks.begin());
    if (copy != nullptr) {
      copy->resize(std::size_t{counters.rows} * words);
      copy_to_host(space_, "coset::read_emitted_rows", packed, copy->size(), copy->data());
    }
    return emission;
  }

  void sort_sources(EmissionJob& job) {
    auto* const positions = source_lists_.template hold<std::uint32_t>(2 * std::size_t{job.source_count});
    std::uint32_t* const order = positions + job.source_count;
    find_positions(space_, job, positions, order);
    sort(positions, order, job.source_count, tables_.position_bits);
    job.positions = positions;
    job.order = order;
  }

  void sort(std::uint32_t* keys, std::uint32_t* values, std::uint32_t count, int bits) {
    if (count == 0) return;
    const SortOptions options{.bits = {0, bits}, .inspect_keys = false};
    sort_.template hold<std::byte>(radix_sort_workspace_bytes<std::uint32_t, std::uint32_t>(space_, count, options));
    using Array = Kokkos::View<std::uint32_t*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
    radix_sort(space_, Array(keys, count), Array(values, count), sort_.workspace(), options);
  }

  Space space_;
  bool portable_;
  const ExportGate* gate_ = nullptr;
  ExportTables tables_;
  Header header_;
  GrowingBuffer<Space> header_buffer_;
  GrowingBuffer<Space> sources_;
  GrowingBuffer<Space> source_lists_;
  GrowingBuffer<Space> rows_;  // those emitted, or the terms that were absorbed
  GrowingBuffer<Space> row_lists_;
  GrowingBuffer<Space> sort_;
};

}  // namespace coset::detail
