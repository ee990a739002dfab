#include <coset/io/stim/listing.hpp>
#include <coset/simulation/model/metered.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/stim/instructions.hpp>
#include <coset/io/text/scanner.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <utility>

namespace coset::detail::stim {
namespace {

using Kind = Instruction::Kind;

std::string_view name_at(std::string_view text) {
  const auto end = std::ranges::find_if_not(text, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
  return {text.begin(), end};
}

bool takes_products(Kind kind) { return kind == Kind::measure_product || kind == Kind::product_turn; }

/// Multiplies out the factors of `targets` from `first` on, and returns whether their product is Hermitian.
bool multiply_factors(std::vector<Target>& targets, std::size_t first) {
  std::vector<Target> factors(targets.begin() + static_cast<std::ptrdiff_t>(first), targets.end());
  std::ranges::stable_sort(factors, {}, &Target::number);
  targets.resize(first);
  unsigned power_of_i = 0;
  for (const Target& factor : factors) {
    power_of_i += factor.is_inverted ? 2 : 0;
    if (targets.size() == first || targets.back().number != factor.number) {
      targets.push_back({factor.number, Target::Kind::pauli, factor.pauli, false, true});
      continue;
    }
    power_of_i += multiply_paulis(targets.back().pauli, factor.pauli);
    if (targets.back().pauli == Pauli::I) targets.pop_back();
  }
  if (targets.size() == first) targets.push_back({0, Target::Kind::pauli});
  targets.back().joins_next = false;
  targets.back().is_inverted = (power_of_i & 2U) != 0;
  return power_of_i % 2 == 0;
}

class ListingReader {
 public:
  explicit ListingReader(const CircuitSource& source) : text_(source.text), limit_(source.max_gates) {}

  Listing read() && {
    read_block(0);
    if (!text_.at_end()) text_.fail("this '}' closes no REPEAT block");
    return std::move(listing_);
  }

 private:
  void read_block(std::size_t depth) {
    bool follows_error = false;
    for (text_.skip_blank_lines(); !text_.at_end() && text_.peek() != '}'; text_.skip_blank_lines()) {
      const Scanner start = text_;
      const Instruction& instruction = read_name();
      const std::size_t targets_before = listing_.all_targets.size();
      listing_.lines.push_back(
          {&instruction, start.offset(), listing_.all_arguments.size(), listing_.all_targets.size()});
      if (instruction.kind == Kind::repeat) {
        read_repeat(start, depth);
      } else {
        read_line(instruction, start);
        Meter::add_input(sizeof(listing_.lines[0]) + (listing_.all_targets.size() - targets_before) * sizeof(Target));
      }
      if (instruction.detail == "else" && !follows_error) {
        start.fail(in_quotes(name_) + " is supported only right after 'E' or another of its kind");
      }
      follows_error = instruction.kind == Kind::correlated_error;
    }
  }

  const Instruction& read_name() {
    name_ = name_at(text_.rest());
    if (name_.empty()) text_.fail_expected("an instruction");
    const Instruction* instruction = find_instruction(name_);
    if (instruction == nullptr) text_.fail(in_quotes(name_) + " is not an instruction of Stim");
    std::size_t length = name_.size();
    if (text_.peek(length) == '[') {  // a tag
      while (text_.peek(length++) != ']') {
        if (text_.peek(length) == '\n') text_.fail("the tag of this instruction has no closing ']'");
      }
    }
    const std::string_view tag = text_.rest().substr(name_.size(), length - name_.size());
    try {
      tagged_ = tag.empty() ? TaggedInstruction{instruction} : with_tag(*instruction, tag.substr(1, tag.size() - 2));
    } catch (const std::invalid_argument& error) {
      text_.fail(error.what());
    }
    text_.take(length);
    return *tagged_.instruction;
  }

  void read_repeat(const Scanner& start, std::size_t depth) {
    if (depth == max_block_depth) start.fail(nested_too_deep("blocks", max_block_depth));
    const std::uint64_t repeats = read_number("how often to repeat the block");
    if (repeats == 0) start.fail("a block must be repeated at least once");
    text_.expect('{');
    const std::size_t line = listing_.lines.size() - 1;
    const std::uint64_t size_before = size_;
    const std::size_t results_before = listing_.results;
    grow(1, 1, start);
    read_block(depth + 1);
    if (!text_.accept('}')) start.fail("this block has no closing '}'");
    grow(size_ - size_before, repeats - 1, start);
    listing_.results += (listing_.results - results_before) * (repeats - 1);
    listing_.lines[line].repeats = repeats;
    listing_.lines[line].block_end = listing_.lines.size();
  }

  void grow(std::uint64_t size, std::uint64_t times, const Scanner& start) {
    if (times > (limit_ - size_) / size) start.fail(past_limit("this", limit_, "gate"));
    size_ += size * times;
  }

  void read_line(const Instruction& instruction, const Scanner& start) {
    const std::size_t line = listing_.lines.size() - 1;
    read_arguments();
    listing_.lines[line].arguments_end = listing_.all_arguments.size();
    check_arguments(instruction, listing_.arguments(line), start);
    listing_.all_arguments.insert(listing_.all_arguments.end(), tagged_.angles.begin(), tagged_.angles.end());
    listing_.lines[line].arguments_end = listing_.all_arguments.size();

    std::vector<Target>& targets = listing_.all_targets;
    const std::size_t first = targets.size();
    while (!text_.at_line_end() && text_.peek() != '}') {
      if (takes_products(instruction.kind)) {
        read_product(instruction);
        continue;
      }
      const Scanner at_target = text_;
      targets.push_back(read_target(instruction, (targets.size() - first) % 2));
      if (instruction.kind == Kind::correlated_error) text_.accept('*');
      if (instruction.qubits == 2 && (targets.size() - first) % 2 == 0) check_pair(at_target);
    }
    if (instruction.kind == Kind::correlated_error) multiply_factors(targets, first);
    listing_.lines[line].targets_end = targets.size();
    if (instruction.qubits == 2 && (targets.size() - first) % 2 == 1) {
      start.fail(fmt::format("{} takes qubits in pairs, but was given {}", in_quotes(name_),
                             with_commas(targets.size() - first)));
    }

    grow(std::max<std::size_t>(1, targets.size() - first), 1, start);
    listing_.results += listing_.results_of(line);
    if (instruction.has_results() && (instruction.kind == Kind::pad || !listing_.arguments(line).empty())) {
      listing_.has_made_results = true;
    }
  }

  void read_arguments() {
    if (!text_.accept('(') || text_.accept(')')) return;
    do {
      const std::size_t signs = text_.at_sign() ? 1 : 0;
      const std::size_t length = signs + decimal_length(text_.rest().substr(signs));
      const std::optional<double> number = parse_signed_decimal(text_.rest().substr(0, length));
      if (!number) text_.fail_expected("a finite number");
      listing_.all_arguments.push_back(*number);
      text_.take(length);
    } while (text_.accept(','));
    text_.expect(')');
  }

  void check_arguments(const Instruction& instruction, std::span<const double> arguments, const Scanner& start) const {
    if (instruction.arguments == Instruction::any_number) return;
    const bool may_have_none = instruction.has_results() && instruction.kind != Kind::heralded_noise;
    if (arguments.size() != instruction.arguments && !(may_have_none && arguments.empty())) {
      start.fail(fmt::format("{} takes {}{} in brackets, but was given {}", in_quotes(name_),
                             may_have_none ? "at most " : "", counted(instruction.arguments, "number"),
                             with_commas(arguments.size())));
    }
    if (instruction.kind == Kind::observable_part) {
      if (arguments[0] >= 0 && arguments[0] == std::trunc(arguments[0])) return;
      start.fail("the number of a logical observable must be whole, and not negative");
    }
    if (std::ranges::any_of(arguments, [](double p) { return p < 0 || p > 1; })) {
      start.fail("a probability must be between 0 and 1");
    }
    if (std::accumulate(arguments.begin(), arguments.end(), 0.0) > 1 + Channel::tolerance) {
      start.fail("these probabilities add up to more than 1");
    }
  }

  /// A number that is too large for 64 bits is read as the largest that fits.
  std::uint64_t read_number(const char* what) {
    const std::string_view digits = text_.digits();
    if (digits.empty()) text_.fail_expected(what);
    if (const char next = text_.peek(digits.size()); is_letter(next) || next == '.') {
      text_.fail(fmt::format("expected {}, in digits only", what));
    }
    text_.take(digits.size());
    return parse_whole_number(digits).value_or(~std::uint64_t{0});
  }

  /// Reads a target, which is the first or the second of its pair as `position` is 0 or 1.
  Target read_target(const Instruction& instruction, std::size_t position) {
    const Scanner start = text_;
    Target target{.is_inverted = text_.accept('!')};
    if (text_.accept("rec[")) {
      text_.expect('-');
      const std::uint64_t back = read_number("how far back the result lies");
      text_.expect(']');
      if (back == 0 || back > listing_.results) {
        start.fail(fmt::format("this looks back {}, but {} came before it", counted(back, "result"),
                               with_commas(listing_.results)));
      }
      target = {static_cast<std::uint32_t>(back), Target::Kind::result, Pauli::I, target.is_inverted};
    } else if (text_.accept("sweep[")) {
      read_number("the number of a sweep bit");
      text_.expect(']');
      target.kind = Target::Kind::sweep_bit;
    } else {
      read_qubit(instruction, target);
    }
    if (!can_take(instruction, target, position)) {
      const std::string_view written = start.line().substr(0, text_.offset() - start.offset());
      start.fail(fmt::format("{} cannot take the target {} here", in_quotes(name_),
                             in_quotes(written.substr(0, written.find_last_not_of(' ') + 1))));
    }
    return target;
  }

  void read_qubit(const Instruction& instruction, Target& target) {
    const Scanner start = text_;
    if (pauli_of(text_.peek()) > Pauli::I && is_digit(text_.peek(1))) {
      target.kind = Target::Kind::pauli;
      target.pauli = *pauli_of(text_.peek());
      text_.take(1);
    }
    const std::uint64_t qubit = read_number("a target, such as 3, X3 or rec[-1]");
    if (qubit >= max_file_qubits) start.fail(above_limit("this qubit", max_file_qubits, "qubit"));
    target.number = static_cast<std::uint32_t>(qubit);
    if (instruction.kind != Kind::pad) listing_.qubits = std::max<std::size_t>(listing_.qubits, qubit + 1);
  }

  static bool can_take(const Instruction& instruction, const Target& target, std::size_t position) {
    const Kind kind = instruction.kind;
    switch (target.kind) {
      case Target::Kind::qubit:
        if (kind == Kind::pad) return target.number <= 1 && !target.is_inverted;
        return instruction.qubits > 0 && (!target.is_inverted || instruction.has_results());
      case Target::Kind::pauli:
        return takes_products(kind) || kind == Kind::correlated_error || kind == Kind::observable_part;
      default:
        if (target.is_inverted) return false;
        if (kind == Kind::controlled) return instruction.detail[position] == 'Z';
        return target.kind == Target::Kind::result && (kind == Kind::detector || kind == Kind::observable_part);
    }
  }

  void check_pair(const Scanner& at_second) const {
    const Target& first = listing_.all_targets[listing_.all_targets.size() - 2];
    const Target& second = listing_.all_targets.back();
    if (first.kind == Target::Kind::qubit && second.kind == Target::Kind::qubit && first.number == second.number) {
      at_second.fail(fmt::format("qubit {} is given twice in one pair", first.number));
    }
  }

  void read_product(const Instruction& instruction) {
    const Scanner start = text_;
    const std::size_t first = listing_.all_targets.size();
    do {
      listing_.all_targets.push_back(read_target(instruction, 0));
    } while (text_.accept('*'));
    if (!multiply_factors(listing_.all_targets, first)) start.fail("this product is not Hermitian");
    if (listing_.all_targets.back().pauli == Pauli::I) listing_.has_made_results = true;
  }

  Scanner text_;
  std::uint64_t limit_;
  std::uint64_t size_ = 0;  // the targets so far, with blocks repeated
  Listing listing_;
  std::string_view name_;  // of the present instruction, as it is written
  TaggedInstruction tagged_{};
};

}  // namespace

std::size_t Listing::results_of(std::size_t line) const {
  const Instruction& instruction = *lines[line].instruction;
  if (!instruction.has_results()) return 0;
  if (instruction.qubits > 0) return targets(line).size() / instruction.qubits;
  return static_cast<std::size_t>(std::ranges::count(targets(line), false, &Target::joins_next));
}

Listing read_listing(const CircuitSource& source) { return ListingReader(source).read(); }

bool starts_with_instruction(std::string_view text) { return find_instruction(name_at(text)) != nullptr; }

}  // namespace coset::detail::stim
