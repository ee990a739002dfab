#include <coset/io/stim/instructions.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

namespace coset::detail::stim {
namespace {

using enum Instruction::Kind;
constexpr std::size_t any = Instruction::any_number;

constexpr auto all_instructions = std::to_array<Instruction>({
    {"i", built_in, "id"},
    {"x", built_in, "x"},
    {"y", built_in, "y"},
    {"z", built_in, "z"},
    {"h", built_in, "h"},
    {"s", built_in, "s"},
    {"s_dag", built_in, "sdg"},
    {"sqrt_x", built_in, "sx"},
    {"sqrt_x_dag", built_in, "sxdg"},
    {"swap", built_in, "swap", 2},
    {"iswap", built_in, "iswap", 2},
    {"sqrt_y", turns, "+Y"},
    {"sqrt_y_dag", turns, "-Y"},
    {"c_xyz", turns, "+X +Z"},
    {"c_nxyz", turns, "+X -Z"},
    {"c_xnyz", turns, "-X -Z"},
    {"c_xynz", turns, "-X +Z"},
    {"c_zyx", turns, "-Z -X"},
    {"c_nzyx", turns, "-Z +X"},
    {"c_znyx", turns, "+Z +X"},
    {"c_zynx", turns, "+Z -X"},
    {"h_xy", turns, "+X +X +Z"},
    {"h_nxy", turns, "+X +X -Z"},
    {"h_nxz", turns, "+X +X +Y"},
    {"h_yz", turns, "+Z +Z -X"},
    {"h_nyz", turns, "+Z +Z +X"},
    {"ii", turns, "", 2},
    {"iswap_dag", turns, "+XX +YY", 2},
    {"sqrt_xx", turns, "+XX", 2},
    {"sqrt_xx_dag", turns, "-XX", 2},
    {"sqrt_yy", turns, "+YY", 2},
    {"sqrt_yy_dag", turns, "-YY", 2},
    {"sqrt_zz", turns, "+ZZ", 2},
    {"sqrt_zz_dag", turns, "-ZZ", 2},
    {"cxswap", turns, "+ZI +IX -ZX +XX +YY +ZZ", 2},
    {"swapcx", turns, "+XX +YY +ZZ +ZI +IX -ZX", 2},
    {"czswap", turns, "+ZI +IZ +XX +YY", 2},
    {"cx", controlled, "ZX", 2},
    {"cy", controlled, "ZY", 2},
    {"cz", controlled, "ZZ", 2},
    {"xcx", controlled, "XX", 2},
    {"xcy", controlled, "XY", 2},
    {"xcz", controlled, "XZ", 2},
    {"ycx", controlled, "YX", 2},
    {"ycy", controlled, "YY", 2},
    {"ycz", controlled, "YZ", 2},
    {"spp", product_turn, "+", 0},
    {"spp_dag", product_turn, "-", 0},
    {"x_error", pauli_noise, "X", 1, 1},
    {"y_error", pauli_noise, "Y", 1, 1},
    {"z_error", pauli_noise, "Z", 1, 1},
    {"pauli_channel_1", pauli_noise, "X Y Z", 1, 3},
    {"pauli_channel_2", pauli_noise, "IX IY IZ XI XX XY XZ YI YX YY YZ ZI ZX ZY ZZ", 2, 15},
    {"depolarize1", depolarizing, "", 1, 1},
    {"depolarize2", depolarizing, "", 2, 1},
    {"e", correlated_error, "", 0, 1},
    {"else_correlated_error", correlated_error, "else", 0, 1},
    {"heralded_erase", heralded_noise, "", 1, 1},
    {"heralded_pauli_channel_1", heralded_noise, "", 1, 4},
    {"m", measure, "Z", 1, 1},
    {"mx", measure, "X", 1, 1},
    {"my", measure, "Y", 1, 1},
    {"mxx", measure, "XX", 2, 1},
    {"myy", measure, "YY", 2, 1},
    {"mzz", measure, "ZZ", 2, 1},
    {"mr", measure_and_reset, "Z", 1, 1},
    {"mrx", measure_and_reset, "X", 1, 1},
    {"mry", measure_and_reset, "Y", 1, 1},
    {"r", reset, "Z"},
    {"rx", reset, "X"},
    {"ry", reset, "Y"},
    {"mpp", measure_product, "", 0, 1},
    {"mpad", pad, "", 1, 1},
    {"detector", detector, "", 0, any},
    {"observable_include", observable_part, "", 0, 1},
    {"i_error", ignored, "", 1, any},
    {"ii_error", ignored, "", 2, any},
    {"qubit_coords", ignored, "", 1, any},
    {"shift_coords", ignored, "", 0, any},
    {"tick", ignored, "", 0},
    {"repeat", repeat, "", 0},
});

constexpr auto instruction_aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cnot", "cx"},
    {"zcx", "cx"},
    {"zcy", "cy"},
    {"zcz", "cz"},
    {"swapcz", "czswap"},
    {"h_xz", "h"},
    {"sqrt_z", "s"},
    {"sqrt_z_dag", "s_dag"},
    {"correlated_error", "e"},
    {"mz", "m"},
    {"mrz", "mr"},
    {"rz", "r"},
});

constexpr Instruction t_gate{"t", built_in, "t"};
constexpr Instruction t_dag_gate{"t_dag", built_in, "tdg"};

/// The gates that a tag on `I` can name.
constexpr auto tagged_rotations = std::to_array<Instruction>({
    {"r_x", built_in, "rx"},
    {"r_y", built_in, "ry"},
    {"r_z", built_in, "rz"},
    {"u3", built_in, "u3"},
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

const Instruction* find_instruction(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Instruction*> all;
    for (const Instruction& instruction : all_instructions) all.emplace(instruction.name, &instruction);
    for (const auto& [alias, own] : instruction_aliases) all.emplace(alias, all.at(own));
    return all;
  }();
  const auto found = by_name.find(in_lower_case(name));
  return found == by_name.end() ? nullptr : found->second;
}

TaggedInstruction with_tag(const Instruction& instruction, std::string_view tag) {
  const std::string_view name = instruction.name;
  const bool is_product = instruction.kind == product_turn;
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
  const bool names_t = is_t || tag == "T_DAG";
  const std::string word = call.substr(0, call.find_first_of("(:="));
  const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  const bool names_rotation = word != call && is_one_of({"rx", "ry", "rz", "r_x", "r_y", "r_z", "u3"});
  const bool names_call = call.ends_with(')') && !is_one_of({"wait", "idle", "delay", "duration"});
  const bool names_gate = (names_t && (name == "s" || name == "s_dag")) ||
                          ((names_t || names_rotation || names_call) && (name == "i" || is_product));
  if (!(is_carrier && !tag.empty()) && !names_gate) return {&instruction};
  throw std::invalid_argument(
      fmt::format("the tag {} stands for an operation that Coset does not know; remove the tag to ignore it, as Stim "
                  "does, or write a gate as in S[T] or I[R_Z(theta=0.3*pi)]",
                  in_quotes(tag)));
}

}  // namespace coset::detail::stim
