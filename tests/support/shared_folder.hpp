// Reference data that is not part of the repository: the folder `shared` beside the checkout, or the one that the
// environment variable COSET_SHARED_DIR names.
#pragma once

#include <filesystem>
#include <optional>

namespace coset::test {

/// The path of a file or folder of the reference data. If it is absent, prints that the test is skipped and returns
/// nothing:
///
///     const auto table = shared_file("workloads/expected.csv");
///     if (!table) return;
///
/// CTest reports a program as skipped if that left it with nothing to check, so keep such tests in their own program.
std::optional<std::filesystem::path> shared_file(const std::filesystem::path& relative);

/// Whether a call of `shared_file` has returned nothing.
bool shared_file_was_missing();

}  // namespace coset::test
