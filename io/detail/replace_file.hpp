// Writing a file so that its path holds the whole old content or the whole new one, whatever happens.
#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>

namespace coset::detail {

/// Calls `write` with the path of an empty file beside `target`, then syncs that file and renames it to `target`.
/// A symbolic link is followed, and the permissions of an old file are kept.
///
/// Throws std::runtime_error, naming `target`, if that or `write` fails. The old file is then as it was.
void replace_file(const std::filesystem::path& target, const std::function<void(const std::filesystem::path&)>& write);

/// Throws as `replace_file` would if it could not even start, or if `look` throws. Leaves nothing behind.
void check_replaceable(const std::filesystem::path& target,
                       const std::function<void(const std::filesystem::path& draft)>& look = {});

/// What those two throw.
std::runtime_error unwritable(const std::filesystem::path& target, const std::runtime_error& cause);

/// Deletes what calls of `replace_file` for this target left beside it when they were killed. None may be under way.
void remove_drafts(const std::filesystem::path& target);

}  // namespace coset::detail
