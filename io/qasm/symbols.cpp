#include <coset/io/qasm/symbols.hpp>

#include <coset/core/wording.hpp>

#include <utility>

namespace coset::detail::qasm {

Selection Selection::of_list(const Token& name, std::vector<std::size_t> elements) {
  const std::size_t size = elements.size();
  return {name, 0, size, false, 1, std::make_shared<const std::vector<std::size_t>>(std::move(elements))};
}

std::size_t broadcast_turns(std::span<const Selection> operands) {
  const Selection* first = nullptr;
  for (const Selection& operand : operands) {
    if (operand.is_single) continue;
    if (first == nullptr) first = &operand;
    if (operand.size != first->size) {
      operand.name.fail("registers in one statement must have one size, but " + in_quotes(first->name.text) + " has " +
                        with_commas(first->size) + " and " + in_quotes(operand.name.text) + " has " +
                        with_commas(operand.size));
    }
  }
  return first == nullptr ? 1 : first->size;
}

Symbols::Scope::Scope(Symbols& symbols, bool hides_locals)
    : symbols_(symbols), outer_first_visible_(symbols.first_visible_) {
  if (hides_locals) symbols.first_visible_ = symbols.scopes_.size();
  symbols.scopes_.emplace_back();
}

Symbols::Scope::~Scope() {
  symbols_.scopes_.pop_back();
  symbols_.first_visible_ = outer_first_visible_;
}

Symbol& Symbols::declare(Symbol symbol) {
  const Token name = symbol.name;
  const auto [place, is_new] = scopes_.back().try_emplace(name.text, std::move(symbol));
  if (!is_new) name.fail(in_quotes(name.text) + " is already declared at " + place->second.name.place());
  return place->second;
}

Symbol* Symbols::find_local(std::string_view name) {
  for (std::size_t scope = scopes_.size(); scope-- > first_visible_;) {
    if (const auto found = scopes_[scope].find(name); found != scopes_[scope].end()) return &found->second;
  }
  return nullptr;
}

Symbol* Symbols::find(std::string_view name) {
  if (Symbol* local = find_local(name)) return local;
  const auto found = scopes_[0].find(name);
  return found == scopes_[0].end() ? nullptr : &found->second;
}

}  // namespace coset::detail::qasm
