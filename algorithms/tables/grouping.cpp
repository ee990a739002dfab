#include <coset/algorithms/tables/grouping.hpp>

#include <coset/algorithms/detail/key_order.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <string>
#include <utility>

namespace coset::detail::tables {
namespace {

constexpr std::array statistic_names = {"count", "sum", "min", "max", "mean", "logsumexp"};

ColumnType result_type(Statistic statistic, ColumnType values) {
  if (statistic == Statistic::count) return ColumnType::uint64;
  if (statistic == Statistic::sum) return widened(values);
  return statistic == Statistic::min || statistic == Statistic::max ? values : ColumnType::float64;
}

}  // namespace

Grouping check_grouping(const Schema& schema, const std::vector<Cells>& columns, const std::vector<ColumnRef>& keys,
                        const std::vector<Aggregate>& aggregates) {
  if (keys.empty()) throw std::invalid_argument("coset::group_by: at least one key column is needed");
  if (aggregates.empty()) throw std::invalid_argument("coset::group_by: at least one aggregate is needed");
  Grouping grouping;
  std::vector<Field> fields;
  for (const ColumnRef& key : keys) {
    const std::size_t index = schema.index_of(key, "coset::group_by: key " + std::to_string(grouping.keys.size()));
    grouping.keys.push_back(columns[index]);
    fields.push_back(schema[index]);
  }
  for (const Aggregate& aggregate : aggregates) {
    const std::string place = std::to_string(grouping.measures.size());
    const std::string context = "coset::group_by: aggregate " + place;
    const auto statistic = static_cast<std::size_t>(aggregate.statistic);
    if (statistic >= statistic_names.size()) throw std::invalid_argument(context + " has no valid statistic");
    if (!aggregate.column && aggregate.statistic != Statistic::count) {
      throw std::invalid_argument(context + ": " + statistic_names[statistic] + " needs a column");
    }
    const Cells values = columns[schema.index_of(aggregate.column.value_or(0), context)];
    grouping.measures.push_back({aggregate.statistic, values});
    fields.push_back({aggregate.name.empty() ? statistic_names[statistic] + ('_' + place) : aggregate.name,
                      result_type(aggregate.statistic, values.type)});
  }
  grouping.result = Schema(std::move(fields));
  return grouping;
}

CodeRange range_of_type(ColumnType type) {
  return {0, low_bits<Word>(type == ColumnType::boolean ? 1 : 8 * item_bytes(type))};
}

KeyPacking::KeyPacking(const std::vector<CodeRange>& ranges) : word_bits{0} {
  for (const CodeRange& range : ranges) {
    const auto bits = static_cast<int>(std::bit_width(range.greatest - range.least));
    if (word_bits.back() + bits > 64) word_bits.push_back(0);
    word_bits.back() += bits;
    fields.push_back({range.least, static_cast<int>(word_bits.size()) - 1, 0, bits});
  }
  std::vector<int> unused = word_bits;
  for (KeyField& field : fields) {
    unused[field.word] -= field.bits;
    field.shift = field.bits == 0 ? 0 : unused[field.word];
  }
}

std::size_t KeyPacking::most_groups(std::size_t rows) const {
  return word_bits.size() == 1 && word_bits[0] < 64 ? std::min<std::size_t>(rows, Word{1} << word_bits[0]) : rows;
}

}  // namespace coset::detail::tables
