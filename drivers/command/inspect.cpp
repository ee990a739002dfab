// `coset inspect`: shows the settings, the largest terms and the spectrum of a result file.

#include <cstddef>
#include <memory>
#include <string>

#include "report.hpp"

namespace coset::drivers {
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
  if (arguments.json) return print_json(result, summary);
  print(inspection_tables(result, summary));
}

}  // namespace

Subcommand inspect_command() {
  const auto arguments = std::make_shared<InspectArguments>();
  const Flags flags = {{"FILE.h5", "", "A file that --output wrote",
                        [arguments](const FlagValue& value) { arguments->file = value.path(); }, Flag::Count::once},
                       {"--top", "N", "Show the N largest terms (default 10)",
                        [arguments](const FlagValue& value) { arguments->top = value.count(0); }},
                       {"--json", "", "Print one JSON object in place of the tables",
                        [arguments](const FlagValue&) { arguments->json = true; }}};
  return {"inspect", "Show the settings, the largest terms and the spectrum of a result file", {flags}, [arguments] {
            inspect(*arguments);
          }};
}

}  // namespace coset::drivers
