#include <coset/io/stim/tags.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <array>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string>

namespace coset::detail::stim {
namespace {

constexpr Instruction t_gate{"t", Instruction::Kind::built_in, "t"};
constexpr Instruction t_dag_gate{"t_dag", Instruction::Kind::built_in, "tdg"};

/// The gates that a tag on `I` can name.
constexpr auto tagged_rotations = std::to_array<Instruction>({
    {"r_x", Instruction::Kind::built_in, "rx"},
    {"r_y", Instruction::Kind::built_in, "ry"},
    {"r_z", Instruction::Kind::built_in, "rz"},
    {"u3", Instruction::Kind::built_in, "u3"},
});

/// The angles of a tag in lower case and without spaces, if it is just like "NAME(theta=0.3*pi)". Simulators differ on
/// the unit of an angle without "*pi".
std::optional<std::vector<double>> angles_of_tag(std::string_view tag, std::string_view name) {
  if (!tag.starts_with(name)) return {};
  tag.remove_prefix(name.size());
  std::vector<double> angles;
  for (const std::string_view key : {"(theta=", ",phi=", ",lambda="}) {
    const std::size_t end = tag.find("*pi");
    if (!tag.starts_with(key) || end == std::string_view::npos) return {};
    const std::optional<double> turns = parse_signed_decimal(tag.substr(key.size(), end - key.size()));
    if (!turns) return {};
    angles.push_back(*turns * std::numbers::pi);
    tag.remove_prefix(end + 3);
    if (name != "u3") break;
  }
  return tag == ")" ? std::optional(angles) : std::nullopt;
}

}  // namespace

TaggedInstruction with_tag(const Instruction& instruction, std::string_view tag) {
  const std::string_view name = instruction.name;
  const bool is_product = instruction.kind == Instruction::Kind::product_turn;
  const bool is_t = tag == "T" || tag.starts_with("T:");
  if (is_t && (name == "s" || name == "s_dag")) return {name == "s" ? &t_gate : &t_dag_gate};
  if (is_t && is_product) return {&instruction, {std::numbers::pi / 4}};

  std::string call = in_lower_case(tag);
  std::erase(call, ' ');
  if (const auto angles = angles_of_tag(call, "r_pauli"); angles && is_product) return {&instruction, *angles};
  for (const Instruction& rotation : tagged_rotations) {
    if (const auto angles = angles_of_tag(call, rotation.name); angles && name == "i") return {&rotation, *angles};
  }

  // These three instructions do nothing, and exist only to carry the operations of other simulators.
  const bool is_carrier = name == "ii" || name == "i_error" || name == "ii_error";
  const bool names_gate = is_t || tag == "T_DAG" || call.ends_with(')');
  if (!(is_carrier && !tag.empty()) && !(names_gate && (name == "i" || is_product))) return {&instruction};
  throw std::invalid_argument("the tag " + in_quotes(tag) +
                              " stands for an operation that Coset does not know; remove the tag to ignore it, as "
                              "Stim does, or write a gate as in S[T] or I[R_Z(theta=0.3*pi)]");
}

}  // namespace coset::detail::stim
