#include <coset/simulation/run/options.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace coset::detail {
namespace {

/// The alternative of OptionValue that holds a field that is a switch or a number.
template <class Field>
using HeldAs = std::conditional_t<std::is_integral_v<Field> && !std::is_same_v<Field, bool>, std::uint64_t, Field>;

template <class Field>
OptionValue read_field(const Field& field, const OptionRow& row) {
  if constexpr (std::is_enum_v<Field>) {
    return row.choices.at(static_cast<std::size_t>(field));
  } else {
    return HeldAs<Field>{field};
  }
}

template <class Field>
OptionValue read_field(const std::optional<Field>& field, const OptionRow& row) {
  return field ? read_field(*field, row) : OptionValue();
}

template <class Field>
void write_field(Field& field, const OptionRow& row, const OptionValue& value) {
  if constexpr (std::is_enum_v<Field>) {
    field = static_cast<Field>(std::ranges::find(row.choices, std::get<std::string>(value)) - row.choices.begin());
  } else {
    field = static_cast<Field>(std::get<HeldAs<Field>>(value));
  }
}

template <class Field>
void write_field(std::optional<Field>& field, const OptionRow& row, const OptionValue& value) {
  write_field(field.emplace(), row, value);
}

template <class Field>
Option option_for(Field PropagateOptions::* field, const OptionRow& row) {
  Option option{row};
  option.get = [=](const PropagateOptions& options) { return read_field(options.*field, row); };
  option.set = [=](PropagateOptions& options, const OptionValue& value) { write_field(options.*field, row, value); };
  option.default_value = option.get({});
  Field sample{};
  if constexpr (requires { sample.emplace(); }) {
    option.is_optional = true;
    sample.emplace();
  }
  option.kind = static_cast<Option::Kind>(read_field(sample, row).index() - 1);
  return option;
}

}  // namespace

bool Option::is_in_force(const PropagateOptions& options) const {
  return needs.empty() || !option_named(needs).is_default(options);
}

const std::vector<Option>& option_table() {
  // It is never destroyed, since another thread may still be in a run when the program exits.
  static const auto* const table = [] {
    auto* const options = new std::vector<Option>;
    for_each_option([&](auto field, const OptionRow& row) { options->push_back(option_for(field, row)); });
    return options;
  }();
  return *table;
}

const Option& option_named(std::string_view name) {
  const auto found = std::ranges::find(option_table(), name, &Option::name);
  if (found == option_table().end()) throw std::logic_error("there is no option " + std::string(name));
  return *found;
}

std::string option_text(const OptionValue& value) {
  if (const auto* is_on = std::get_if<bool>(&value)) return *is_on ? "on" : "off";
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return std::to_string(*count);
  if (const auto* choice = std::get_if<std::string>(&value)) return *choice;
  if (const auto* number = std::get_if<double>(&value)) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), *number).ptr};
  }
  return "none";
}

}  // namespace coset::detail
