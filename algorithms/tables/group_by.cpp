// Group-by first tries to hash each part of the table into a few partial groups, and gives that up at once if there are
// many. One read-back tells whether it did, and the ranges of the keys. Sorting then merges the partial groups, or
// groups the whole table.
#include <coset/algorithms/group_by.hpp>

#include <coset/algorithms/tables/host_hash.hpp>
#include <coset/algorithms/tables/sort_method.hpp>
#include <coset/algorithms/tables/storage.hpp>
#include <coset/algorithms/tables/survey.hpp>
#include <coset/core/launch.hpp>
#include <coset/core/spaces.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/algorithms/tables/cuda/block_hash.hpp>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <utility>

namespace coset {
namespace detail::tables {
namespace {

/// The hash method of an execution space. `run` fills partial groups of `capacity()` rows, and returns how many rows
/// that makes. It tells of too many groups by returning 0, or by setting `*overflowed` on the device.
///
/// This form is for GPUs that have no hash method, and so always sort.
template <class Space>
class Hasher {
 public:
  Hasher(const Space& /*space*/, const Grouping& /*grouping*/, std::size_t /*most_rows*/) {}

  [[nodiscard]] std::size_t capacity() const { return 0; }
  std::size_t run(const std::uint64_t* /*rows*/, const PartialGroups& /*partial*/, Word* /*overflowed*/) const {
    return 0;
  }
};

/// On the host, `most_rows` is the row count.
template <class Space>
  requires is_host_space<Space>
class Hasher<Space> {
 public:
  Hasher(const Space& space, const Grouping& grouping, std::size_t rows)
      : space_(space), grouping_(grouping), plan_(HostHashPlan::make(grouping, rows)) {}

  [[nodiscard]] std::size_t capacity() const { return plan_ ? plan_->partial_capacity() : 0; }

  std::size_t run(const std::uint64_t* /*rows*/, const PartialGroups& partial, Word* /*overflowed*/) const {
    if (!plan_) return 0;
    std::array<std::size_t, HostHashPlan::max_chunks> groups{};
    std::atomic<bool> fits = true;
    run_host_tasks(space_, "coset::group_by::hash", plan_->chunks, [&](int chunk) {
      const std::optional<std::size_t> found = fits ? hash_chunk(grouping_, *plan_, chunk, partial) : std::nullopt;
      if (!found) fits = false;
      groups[chunk] = found.value_or(0);
    });
    return fits ? close_gaps(grouping_, *plan_, groups.data(), partial) : 0;
  }

 private:
  Space space_;
  const Grouping& grouping_;
  std::optional<HostHashPlan> plan_;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Hasher<Kokkos::Cuda> {
 public:
  Hasher(const Kokkos::Cuda& space, const Grouping& grouping, std::size_t most_rows)
      : device_(space.cuda_device()),
        stream_(space.cuda_stream()),
        grouping_(grouping),
        plan_(BlockHashPlan::make(grouping, most_rows)) {}

  [[nodiscard]] std::size_t capacity() const { return plan_ ? plan_->partial_capacity() : 0; }

  std::size_t run(const std::uint64_t* rows, const PartialGroups& partial, Word* overflowed) const {
    if (plan_) hash_blocks(stream_, grouping_, *plan_, rows, partial, overflowed);
    return capacity();
  }

 private:
  gpu::CurrentDevice device_;
  cudaStream_t stream_;
  const Grouping& grouping_;
  std::optional<BlockHashPlan> plan_;
};
#endif

template <class Space>
class GroupBy {
 public:
  GroupBy(const Space& space, const Grouping& grouping, Workspace<Space>& workspace, Storage<Space>& result)
      : space_(space), grouping_(grouping), workspace_(workspace), result_(result) {}

  void run(Storage<Space>& source, bool inspect_keys) const {
    const auto known = is_host_space<Space> && inspect_keys ? source.rows() : source.known_rows();
    const std::size_t most_rows = known.value_or(source.capacity);
    if (most_rows == 0) {
      leave_empty();
    } else if (inspect_keys) {
      inspect_and_group(source, most_rows);
    } else {
      SortInput input{{most_rows, known ? nullptr : source.count.data()}, {}};
      for (const Cells& key : grouping_.keys) input.ranges.push_back(range_of_type(key.type));
      sort(input, 0);
    }
  }

 private:
  /// The start of the workspace, while the method is being chosen.
  struct Inspection {
    Survey<Space> survey;
    PartialGroups partial;

    Inspection(Arena& arena, const Space& space, const Grouping& grouping, std::size_t most_rows, std::size_t capacity)
        : survey(arena, space, grouping.keys.size(), most_rows,
                 SortMethod<Space>::can_rank ? ranking_from_rows : ~std::size_t{0}),
          partial{arena.take<Word>(PartialGroups::words_for(grouping, capacity)), capacity, grouping.keys.size()} {}
  };

  void inspect_and_group(Storage<Space>& source, std::size_t most_rows) const {
    const Hasher<Space> hasher(space_, grouping_, most_rows);
    const std::size_t inspection_bytes = layout_bytes<Inspection>(space_, grouping_, most_rows, hasher.capacity());
    // To grow later would lose the partial groups, so there must be room now to merge them, whatever their keys are.
    reserve(inspection_bytes + most_merge_bytes(hasher.capacity()));
    Arena arena(workspace_.data());
    const Inspection inspection(arena, space_, grouping_, most_rows, hasher.capacity());

    inspection.survey.start(source.count.data());
    const std::size_t partial_rows =
        hasher.run(source.count.data(), inspection.partial, inspection.survey.overflowed());
    const Findings findings = inspection.survey.finish(grouping_.keys, inspection.partial, partial_rows);
    source.remember_rows(findings.rows);
    if (findings.rows == 0) {
      leave_empty();
    } else if (findings.hashed) {
      sort({{partial_rows}, findings.ranges, inspection.partial, true}, inspection_bytes);
    } else {
      sort({{findings.rows}, findings.ranges, {}, true, findings.distinct}, 0);
    }
  }

  [[nodiscard]] std::size_t most_merge_bytes(std::size_t rows) const {
    const auto bytes_for = [&](ColumnType key) {
      return layout_bytes<SortMethod<Space>>(space_, grouping_, SortInput{{rows}, {range_of_type(key)}});
    };
    return rows == 0 ? 0 : std::max(bytes_for(ColumnType::uint32), bytes_for(ColumnType::uint64));
  }

  /// Leaves the first `offset` bytes of the workspace alone.
  void sort(const SortInput& input, std::size_t offset) const {
    reserve(offset + layout_bytes<SortMethod<Space>>(space_, grouping_, input));
    Arena arena(workspace_.data() + offset);
    SortMethod<Space>(arena, space_, grouping_, input).run(result_);
  }

  void reserve(std::size_t bytes) const {
    if (bytes <= workspace_.bytes()) return;
    workspace_.reserve(space_, bytes);
    if constexpr (is_host_space<Space>) prefer_huge_pages(workspace_.data(), bytes);
  }

  void leave_empty() const {
    while (result_.columns.size() < result_.schema.size()) result_.add_column();
    result_.set_rows(0);
  }

  const Space& space_;
  const Grouping& grouping_;
  Workspace<Space>& workspace_;
  Storage<Space>& result_;
};

}  // namespace
}  // namespace detail::tables

template <class Space>
Table<Space> group_by(const Space& space, const Table<Space>& source, const std::vector<ColumnRef>& keys,
                      const std::vector<Aggregate>& aggregates, Workspace<Space>& workspace, GroupByOptions options) {
  using Storage = detail::tables::Storage<Space>;
  const auto& input = Storage::of(source);
  const auto grouping = detail::tables::check_grouping(input->schema, input->cells(), keys, aggregates);
  auto result = std::make_shared<Storage>(space, grouping.result);
  result->read_from(input);
  detail::tables::GroupBy<Space>(space, grouping, workspace, *result).run(*input, options.inspect_keys);
  return Storage::publish(std::move(result));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define COSET_INSTANTIATE_GROUP_BY(Space)                                                          \
  template Table<Space> group_by(const Space&, const Table<Space>&, const std::vector<ColumnRef>&, \
                                 const std::vector<Aggregate>&, Workspace<Space>&, GroupByOptions);
// NOLINTEND(bugprone-macro-parentheses)
COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE_GROUP_BY)

}  // namespace coset
