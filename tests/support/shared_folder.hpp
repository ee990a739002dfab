// Reference data that is not part of the repository: the folder `shared` beside the checkout, or the one that the
// environment variable COSET_SHARED_DIR names.
#pragma once

#include <filesystem>
#include <optional>

namespace coset::test {

/// The path of a file or folder of the reference data. If it is absent, this calls `skip` and returns nothing:
///
///     const auto table = shared_file("workloads/expected.csv");
///     if (!table) return;
std::optional<std::filesystem::path> shared_file(const std::filesystem::path& relative);

}  // namespace coset::test
