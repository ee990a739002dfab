#include "inspect.hpp"

#include <coset/io/result_file.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "backend.hpp"
#include "flag_values.hpp"
#include "json_report.hpp"
#include "summary.hpp"
#include "table.hpp"

namespace coset::command {
namespace {

struct InspectArguments {
  std::string file;
  std::size_t top = 10;
  bool json = false;
};

void inspect(const InspectArguments& arguments) {
  const SavedResult result = read_result(arguments.file);
  const Backend kokkos(built_backends().at(0), 0);
  const Summary summary = summarize(result.sum, arguments.top);
  print(arguments.json ? json_report(result, summary) : inspection_tables(result, summary));
}

}  // namespace

Subcommand inspect_command() {
  const auto arguments = std::make_shared<InspectArguments>();
  const std::vector<Flag> flags = {
      {"FILE.h5", "", "A file that --output wrote",
       [arguments](const std::string& text) { arguments->file = parse_path("FILE.h5", text); }, Flag::Count::once},
      {"--top", "N", "Show the N largest terms (default 10)",
       [arguments](const std::string& text) { arguments->top = parse_count("--top", text, 0); }},
      {"--json", "", "Print one JSON object in place of the tables",
       [arguments](const std::string& /*text*/) { arguments->json = true; }}};
  return {"inspect", "Show the settings, the largest terms and the spectrum of a result file", flags,
          [arguments] { inspect(*arguments); }};
}

}  // namespace coset::command
