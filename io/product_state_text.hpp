#pragma once

#include <coset/io/input_error.hpp>
#include <coset/simulation/product_state.hpp>

#include <filesystem>
#include <string_view>

namespace coset {

/// Reads a Bloch vector "X Y Z" from each line, qubit 0 first. docs/formats.md lists the spellings.
///
/// Throws InputError, with the line and column, if the text is wrong, ambiguous or has no vector. Errors call it
/// "<text>".
ProductState parse_product_state(std::string_view text);

/// The same for the text in a file.
ProductState read_product_state(const std::filesystem::path& file);

}  // namespace coset
