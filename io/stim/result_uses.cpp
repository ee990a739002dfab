#include <coset/io/stim/result_uses.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace coset::detail::stim {
namespace {

/// Whether it is a detector, and its number.
using Parity = std::pair<bool, double>;

Parity parity_named(const std::string& name, const SourceText& source) {
  if (!is_detector_name(name)) {
    throw InputError(source.name(), in_quotes(name) + " names no detector or logical observable, as 'D3' and 'L0' do");
  }
  return {to_lower(name[0]) == 'd', parse_decimal(name.substr(1)).value_or(-1)};
}

}  // namespace

bool is_detector_name(std::string_view name) {
  return name.size() > 1 && (to_lower(name[0]) == 'd' || to_lower(name[0]) == 'l') &&
         digits_length(name.substr(1)) == name.size() - 1;
}

ResultUses find_result_uses(const Listing& listing, const std::vector<std::string>& wanted, const SourceText& source) {
  std::multimap<Parity, std::size_t> positions;
  for (const std::string& name : wanted) positions.emplace(parity_named(name, source), positions.size());

  ResultUses uses;
  std::vector<bool> is_found(wanted.size());
  std::size_t results = 0;
  std::size_t detectors = 0;
  listing.run(0, listing.lines.size(), [&](std::size_t line) {
    using enum Instruction::Kind;
    const Instruction::Kind kind = listing.lines[line].instruction->kind;
    results += listing.results_of(line);
    if (kind == controlled) {
      for (const Target& target : listing.targets(line)) {
        if (target.kind == Target::Kind::result) uses.try_emplace(results - target.number);
      }
    }
    if (kind != detector && kind != observable_part) return;
    const Parity parity{kind == detector,
                        kind == detector ? static_cast<double>(detectors++) : listing.arguments(line)[0]};
    for (auto [entry, end] = positions.equal_range(parity); entry != end; ++entry) {
      is_found[entry->second] = true;
      for (const Target& target : listing.targets(line)) {
        if (target.kind != Target::Kind::result) {
          source.fail(listing.lines[line].offset, "a logical observable with Pauli targets is not supported");
        }
        uses[results - target.number].push_back(entry->second);
      }
    }
  });

  if (const auto missing = std::find(is_found.begin(), is_found.end(), false); missing != is_found.end()) {
    const std::string& name = wanted[missing - is_found.begin()];
    throw InputError(source.name(), parity_named(name, source).first
                                        ? "has no " + in_quotes(name) + ": it has " + counted(detectors, "detector") +
                                              ", numbered from 0"
                                        : "has no logical observable " + in_quotes(name));
  }
  return uses;
}

}  // namespace coset::detail::stim
