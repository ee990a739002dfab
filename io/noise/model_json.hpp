// The JSON of a noise model, as a tree whose objects keep their keys in order.
#pragma once

#include <coset/io/text/source_text.hpp>

#include <nlohmann/json.hpp>

namespace coset::detail {

using ModelJson = nlohmann::ordered_json;

/// Throws InputError if the text is not JSON, or if a key repeats, of which the library would keep only one value.
ModelJson parse_model_json(const SourceText& source);

}  // namespace coset::detail
