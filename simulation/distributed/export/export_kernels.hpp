// Launches the work of emission.hpp and absorption.hpp. All is portable Kokkos, and CUDA has its own premerge.
#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/distributed/export/absorption.hpp>
#include <coset/simulation/distributed/export/emission.hpp>
#include <coset/simulation/store/tiled/portable_kernels.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/simulation/distributed/export/cuda/premerge.hpp>
#endif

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
        if (tally.slope != 0) KokkosOps::add(&job.counters->slope, tally.slope);
      });
}

}  // namespace coset::detail
