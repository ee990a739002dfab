#include "arguments.hpp"

#include <coset/core/wording.hpp>
#include <coset/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <string>
#include <string_view>

#include "backend.hpp"

namespace coset::command {
namespace {

using detail::in_quotes;
using detail::joined;

/// CLI11 takes a sum like "-Z0" for a flag, so it is handed such words behind this character.
constexpr char shield = '\x1F';

std::string shielded(const std::string& word) {
  constexpr std::string_view sum_starts = "IXYZixyz. ";
  const bool is_sum = word.size() > 2 && word[0] == '-' && sum_starts.find(word[1]) != std::string_view::npos;
  return is_sum ? shield + word : word;
}

std::string unshielded(std::string text) {
  std::erase(text, shield);
  return text;
}

void declare(CLI::App& app, const Flag& flag) {
  if (flag.name.starts_with('-') && flag.value.empty()) {
    app.add_flag_callback(flag.name, [&flag] { flag.take(""); }, flag.help);
    return;
  }
  const auto take_each = [&flag](const CLI::results_t& values) {
    for (const std::string& value : values) flag.take(unshielded(value));
    return true;
  };
  CLI::Option& option = *app.add_option(flag.name, take_each, flag.help);
  option.type_name(flag.value)->required(flag.count == Flag::Count::once || flag.count == Flag::Count::at_least_once);
  if (flag.count != Flag::Count::at_least_once && flag.count != Flag::Count::any) return;
  option.take_all();
  if (option.get_positional()) option.expected(1, -1)->allow_extra_args();
}

/// CLI11 would report a mistyped word as a missing one.
void refuse_unknown_words(const CLI::App& app, const std::vector<Subcommand>& subcommands) {
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return;
  const std::string word = in_quotes(unshielded(unknown.front()));
  if (word[1] == '-') throw UsageError("unknown flag " + word);
  if (!app.get_subcommands().empty()) {
    throw UsageError("unexpected argument " + word + "; an observable or a path with spaces needs quotes around it");
  }
  std::vector<std::string> names(subcommands.size());
  std::ranges::transform(subcommands, names.begin(), &Subcommand::name);
  throw UsageError("unknown command " + word + "; the commands are " + joined(names));
}

}  // namespace

const Subcommand* parse_arguments(const std::vector<Subcommand>& subcommands, int argc, const char* const* argv) {
  CLI::App app("Coset simulates quantum circuits by Pauli propagation.", "coset");
  app.set_version_flag("--version", "coset " COSET_VERSION " (back ends: " + joined(built_backends()) + ")");
  app.require_subcommand(1);
  for (const Subcommand& subcommand : subcommands) {
    CLI::App& part = *app.add_subcommand(subcommand.name, subcommand.summary);
    for (const Flag& flag : subcommand.flags) declare(part, flag);
    part.footer(subcommand.footer);
  }
  std::vector<std::string> last_word_first;
  for (int word = argc - 1; word > 0; --word) last_word_first.push_back(shielded(argv[word]));
  try {
    app.parse(last_word_first);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app, subcommands);
    throw UsageError(app.get_subcommands().empty() ? "a command is needed, as in: coset run CIRCUIT --observable Z0"
                                                   : error.what());
  }
  return &*std::ranges::find(subcommands, app.get_subcommands().at(0)->get_name(), &Subcommand::name);
}

}  // namespace coset::command
