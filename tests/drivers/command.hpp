#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/scratch_folder.hpp"

namespace coset::test {

struct Outcome {
  int status = 0;  ///< the exit status, or 128 plus the signal that ended it
  std::string out;
  std::string err;
  std::uint64_t peak_resident_bytes = 0;
};

/// Runs the `coset` command in `folder`, with a memory budget of 1 GiB.
/// `setup` is a line for the shell that then becomes the command, through a function `launcher` that it may define
/// anew. `meanwhile` is called once the shell has started.
Outcome run_coset(const ScratchFolder& folder, const std::vector<std::string>& arguments,
                  const std::string& setup = ":", const std::function<void(int process)>& meanwhile = {});

/// Waits up to a minute for a file, and returns whether it is there.
bool appears(const std::filesystem::path& file);

/// The path of a file under examples/.
std::filesystem::path example_file(const std::filesystem::path& relative);

}  // namespace coset::test
