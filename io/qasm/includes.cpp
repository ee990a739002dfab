#include <coset/io/qasm/includes.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/input_error.hpp>

#include <algorithm>
#include <string>
#include <system_error>

namespace coset::detail::qasm {

namespace fs = std::filesystem;

Includes::Includes(const fs::path& main_file) {
  std::error_code is_no_file;
  open_.push_back({main_file, fs::canonical(main_file, is_no_file)});
}

const SourceText& Includes::enter(const Token& name) {
  if (open_.size() > max_depth) name.fail("includes nest deeper than the limit of " + counted(max_depth, "file"));
  if (++count_ > max_count) name.fail("the circuit passes the limit of " + counted(max_count, "include"));

  const fs::path written = open_.back().written.parent_path() / name.text.substr(1, name.text.size() - 2);
  const auto fail = [&](const std::string& cause) {
    name.fail("cannot include " + in_quotes(written.string()) + ": " + cause);
  };
  std::error_code error;
  const fs::path canonical = fs::canonical(written, error);
  if (error) fail(error.message());
  if (!fs::is_regular_file(canonical, error)) fail("it is not a regular file");

  if (auto file = std::ranges::find(open_, canonical, &OpenFile::canonical); file != open_.end()) {
    std::string cycle;
    for (; file != open_.end(); ++file) cycle += file->written.filename().string() + " -> ";
    name.fail("the includes form a cycle: " + cycle + written.filename().string());
  }

  try {
    if (!texts_.contains(canonical)) texts_.emplace(canonical, SourceText::load(written));
  } catch (const InputError& unreadable) {
    fail(std::string("it ") + unreadable.cause());
  }
  open_.push_back({written, canonical});
  return texts_.at(canonical);
}

}  // namespace coset::detail::qasm
