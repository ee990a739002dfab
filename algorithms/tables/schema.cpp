#include <coset/algorithms/schema.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace coset {
namespace {

constexpr std::array type_names = {"bool", "int32", "uint32", "int64", "uint64", "float32", "float64"};

}  // namespace

std::string to_string(ColumnType type) { return type_names.at(static_cast<std::size_t>(type)); }

Schema::Schema(std::vector<Field> fields) : fields_(std::move(fields)) {
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    Field& field = fields_[index];
    const auto refuse = [index](const char* fault) {
      throw std::invalid_argument("coset::Schema: column " + std::to_string(index) + fault);
    };
    if (field.name.empty()) refuse(" has no name");
    if ((field.name + field.sort_label).find('\0') != std::string::npos) {
      refuse(" has a null character in its name or its sort label");
    }
    if (static_cast<std::size_t>(field.type) >= type_names.size()) refuse(" has no valid type");
    if (field.sort_label.empty()) field.sort_label = field.name;
  }
}

std::size_t Schema::index_of(const ColumnRef& column, const std::string& context) const {
  if (const std::optional<std::int64_t> index = column.index_) {
    if (*index >= 0 && std::cmp_less(*index, size())) return static_cast<std::size_t>(*index);
    throw std::invalid_argument(context + ": there is no column " + std::to_string(*index) + " in a table of " +
                                std::to_string(size()) + (size() == 1 ? " column" : " columns"));
  }
  const std::string& name = column.name_;
  const auto matches = std::ranges::count(fields_, name, &Field::name);
  if (matches == 1) return static_cast<std::size_t>(std::ranges::find(fields_, name, &Field::name) - begin());
  if (matches > 1) {
    throw std::invalid_argument(context + ": " + std::to_string(matches) + " columns are named '" + name +
                                "'; give an index");
  }
  std::string names;
  for (const Field& field : fields_) names += (names.empty() ? "; the table has '" : ", '") + field.name + '\'';
  throw std::invalid_argument(context + ": there is no column '" + name + '\'' + names);
}

}  // namespace coset
