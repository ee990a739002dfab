#include <coset/simulation/engine/stored_sum.hpp>
#include <coset/simulation/engine/windowed_sum.hpp>
#include <coset/simulation/plan/map_planner.hpp>

#include <numeric>
#include <utility>
#include <vector>

namespace coset::detail {
namespace {

/// Where to split a window of two gates or more, so that the terms handed back have about as much to do in each half.
std::size_t middle_gate(std::size_t gates, std::span<const std::uint64_t> meetings) {
  const std::uint64_t total = std::accumulate(meetings.begin(), meetings.end(), std::uint64_t{0});
  if (total == 0) return gates / 2;
  std::size_t middle = 1;
  for (std::uint64_t before = meetings[0]; middle + 1 < gates && 2 * before < total;) before += meetings[middle++];
  return middle;
}

}  // namespace

WindowedSum::WindowedSum(std::unique_ptr<TermStore> store, const QubitNumbering& numbering, std::size_t window_gates)
    : store_(std::move(store)), numbering_(numbering), planner_(window_gates) {}

void WindowedSum::load(const PauliSum& terms) {
  const auto x_bit = [this](PauliFactor factor) { return layout_.place(2 * numbering_.number(factor.qubit)); };
  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (const PauliFactor factor : terms.string(term)) x_bit(factor);
  }
  widen_to_layout();

  constexpr std::size_t batch_words = 1 << 20;
  const RealRows format = store_->format();
  std::vector<Word> rows;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    rows.resize(rows.size() + format.row_words());
    Word* const row = &rows[rows.size() - format.row_words()];
    for (const PauliFactor factor : terms.string(term)) {
      const Bit bit = x_bit(factor);
      row[bit / 64] |= static_cast<Word>(factor.pauli) << bit % 64;
    }
    format.set_coefficient(
        row, is_stored_negated(row, format.key_words()) ? -terms.coefficient(term) : terms.coefficient(term));
    if (rows.size() >= batch_words || term + 1 == terms.size()) {
      store_->append(rows);
      rows.clear();
    }
  }
}

std::size_t WindowedSum::apply_next_window(std::span<const Rotation> rotations) {
  if (store_->size() == 0) return rotations.size();
  const auto [window, used] = planner_.next(rotations, store_->support(), layout_, store_->component_scale());
  widen_to_layout();
  if (!window.gates.empty()) apply_window(window);
  return used;
}

// A class that outgrows fast memory goes through each half of the window in turn, where it falls into smaller classes.
// One gate has classes of two, which are handed back only by chance or for want of free rows, so this ends.
void WindowedSum::apply_window(const Window& window) {
  const PassOutcome outcome = store_->pass(window);
  if (outcome.handed_back == 0) return;
  if (window.gates.size() == 1) {
    apply_window(window);
  } else {
    const std::size_t middle = middle_gate(window.gates.size(), outcome.meetings);
    apply_window(window.part(0, middle));
    apply_window(window.part(middle, window.gates.size()));
  }
  store_->rejoin();
}

void WindowedSum::apply_clifford(const Segment& segment) {
  if (store_->size() == 0) return;
  const std::optional<KeyMap> map = plan_key_map(segment, store_->support(), layout_);
  if (!map) return;
  widen_to_layout();
  store_->apply(*map);
}

double WindowedSum::value(std::string_view state) {
  std::vector<Word> ones(store_->key_words());
  for (std::size_t slot = 0; slot < layout_.qubit_of_slot().size() && !state.empty(); ++slot) {
    if (state[numbering_.qubit(layout_.qubit_of_slot()[slot])] == '1') ones[slot / 32] |= Word{2} << 2 * (slot % 32);
  }
  return store_->value(ones);
}

std::shared_ptr<const StoredSum> WindowedSum::finish() && {
  std::vector<Qubit> qubit_of_slot;
  for (const Qubit number : layout_.qubit_of_slot()) qubit_of_slot.push_back(numbering_.qubit(number));
  store_->release_scratch();
  return std::make_shared<const StoredSum>(std::move(store_), std::move(qubit_of_slot));
}

void WindowedSum::widen_to_layout() {
  if (layout_.key_words() > store_->key_words()) store_->widen(layout_.key_words());
}

}  // namespace coset::detail
