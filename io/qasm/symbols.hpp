// What the names of a program stand for, and what its bits hold.
#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/operations.hpp>
#include <coset/io/qasm/value.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace coset::detail::qasm {

/// Qubits or bits by their numbers: a register, a slice of one, or one element.
struct Selection {
  Token name = {};  ///< where it is written
  std::size_t first = 0;
  std::size_t size = 1;
  bool is_single = true;  ///< one element, and no register of one
  Integer step = 1;
  std::shared_ptr<const std::vector<std::size_t>> list = {};  ///< if there is one, `first` and `step` count in it

  std::size_t operator[](std::size_t index) const {
    const std::size_t position = first + (index * static_cast<std::size_t>(step));
    return list ? (*list)[position] : position;
  }

  /// The element that takes part in this turn of a broadcast.
  std::size_t in_turn(std::size_t turn) const { return (*this)[is_single ? 0 : turn]; }

  static Selection of_list(const Token& name, std::vector<std::size_t> elements);
};

/// How often a statement on these operands is applied. Throws InputError if registers differ in size.
std::size_t broadcast_turns(std::span<const Selection> operands);

struct Symbol {
  enum class Kind : std::uint8_t { qubits, bits, variable, constant, duration };

  Token name;
  Kind kind;
  Selection elements = {};
  Type type = {};
  std::optional<Value> value = {};
  std::size_t conditions = 0;  ///< how many conditions on measurements were around its declaration
};

/// The names that are in scope.
class Symbols {
 public:
  /// Names that are declared while it lives are local.
  class Scope {
   public:
    /// The body of a gate or a subroutine `hides_locals` of its caller.
    explicit Scope(Symbols& symbols, bool hides_locals = false);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Symbols& symbols_;
    std::size_t outer_first_visible_;
  };

  bool is_global() const { return scopes_.size() == 1; }

  /// Throws InputError if the innermost scope has the name.
  Symbol& declare(Symbol symbol);

  /// These return null if the name is not in scope. The first leaves out the global names.
  Symbol* find_local(std::string_view name);
  Symbol* find(std::string_view name);

 private:
  std::vector<std::map<std::string_view, Symbol>> scopes_{1};
  std::size_t first_visible_ = 1;
};

/// What the bits of a program hold. Each has a bit of the circuit with the same number, where its measurements go for
/// as long as it is neither assigned to nor copied. Each function throws InputError at its token.
class Bits {
 public:
  explicit Bits(Circuit& circuit) : circuit_(circuit) {}

  /// Adds bits that hold 0, and returns the number of the first.
  std::size_t add(std::size_t count, const Token& place);

  /// Of the `bits`, the first is the least significant.
  Value read(const Selection& bits) const;
  void write(const Selection& bits, const Value& value);

  /// Keeps later measurements from changing `value`, which is being stored.
  void keep(const Value& value);

  /// Makes `bit` hold a new outcome, and returns the bit of the circuit to measure into.
  std::size_t take_outcome(std::size_t bit, bool is_conditional, const Token& place);

  /// Whether adjacent `bits` hold the decimal `number`, which may be as wide as they are. Gives nothing if one of them
  /// holds more than a constant or its own outcome.
  std::optional<Branches> compare(const Selection& bits, const Token& number) const;

  /// Whether `value` is other than 0.
  Branches test(const Value& value, const Token& place);

  static constexpr std::size_t max_bits = 1'000'000'000;

 private:
  Circuit& circuit_;
  std::map<std::size_t, Value> values_;   // of the bits that were ever measured or assigned to
  std::unordered_set<std::size_t> kept_;  // bits of the circuit
  std::map<Parity, std::size_t> parity_bits_;
};

}  // namespace coset::detail::qasm
