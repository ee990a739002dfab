#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/value.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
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

  /// Null if there is none.
  Symbol* find_local(std::string_view name);
  Symbol* find(std::string_view name);

 private:
  std::vector<std::map<std::string_view, Symbol>> scopes_{1};
  std::size_t first_visible_ = 1;
};

}  // namespace coset::detail::qasm
