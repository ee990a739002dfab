// Group-by tries the hash method, which gives up at once on many groups. One read-back tells whether it did, and what
// the keys are like. The sort method then groups either the table or the few partial groups.
#include <coset/algorithms/group_by.hpp>

#include <coset/algorithms/tables/hasher.hpp>
#include <coset/algorithms/tables/huge_pages.hpp>
#include <coset/algorithms/tables/sort_method.hpp>
#include <coset/algorithms/tables/survey.hpp>
#include <coset/core/spaces.hpp>

#include <algorithm>
#include <memory>
#include <utility>

namespace coset {
namespace detail::tables {
namespace {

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
                 is_host_space<Space> ? ~std::size_t{0} : ranking_from_rows),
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
