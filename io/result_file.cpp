#include <coset/io/result_file.hpp>

#include <coset/io/hdf5/file.hpp>
#include <coset/io/hdf5/run_groups.hpp>
#include <coset/io/hdf5/settings_group.hpp>
#include <coset/io/hdf5/shared_file.hpp>
#include <coset/simulation/run/stored_sum.hpp>

namespace coset {
namespace {

using detail::hdf5::Error;
using detail::hdf5::Group;
using detail::hdf5::length_of;
using detail::hdf5::LibraryUse;
using detail::hdf5::read_list;
using detail::hdf5::read_rows;
using detail::hdf5::SumWriter;

void write_extras(const Group& root, const RunExtras& extras, std::size_t steps, std::size_t strings) {
  detail::hdf5::check_overlaps(extras.overlaps, steps, strings);
  if (strings > 0) write_rows(root.open_group("history"), "overlaps", extras.overlaps, strings);
  if (extras.gradient) write_list(root, "gradient", *extras.gradient);
}

RunExtras read_extras(const Group& root, std::size_t steps, std::size_t strings) {
  RunExtras extras;
  if (strings > 0) extras.overlaps = read_rows<double>(root.open_group("history"), "overlaps", steps, strings);
  if (root.has_member("gradient"))
    extras.gradient = read_list<double>(root, "gradient", length_of<double>(root, "gradient"));
  return extras;
}

/// Leaves room for the terms of a sum on many ranks.
void write_final_sum(const Group& group, std::size_t qubits, const PropagatedSum& sum, bool is_shared) {
  group.write_string("order", "magnitude");
  SumWriter writer(group, qubits, sum.size());
  if (is_shared) return writer.pause();
  sum.for_each_chunk([&](const PauliSum& chunk) { writer.append(chunk); });
  writer.close();
}

/// Chunks with checksums can have only one writer at a time, so the ranks sort together and write in turn.
void write_terms_in_turns(const std::filesystem::path& draft, const detail::StoredSum& sum) {
  sum.ranks().wait_for_all();
  sum.take_turns([&](std::uint64_t first, const detail::StoredSum::ChunkSource& for_each_chunk) {
    Group root = Group::reopen_file(draft);
    {
      SumWriter writer = SumWriter::resume(root.open_group("sum"), first);
      for_each_chunk([&](const PauliSum& chunk) { writer.append(chunk); });
      writer.pause();
    }
    root.close();
  });
  detail::RangeWriter(draft, 0, 0, "cannot finish the file").sync();
}

}  // namespace

void write_result(const std::filesystem::path& file, const RunSettings& settings, const PropagateResult& result,
                  const RunExtras& extras) {
  const LibraryUse library;
  const detail::StoredSum* const terms = stored_sum_of(result.sum);
  const detail::Ranks& ranks = terms != nullptr ? terms->ranks() : detail::Ranks::of(settings.options.communicator);
  const bool is_shared = terms != nullptr && ranks.size() > 1;
  detail::replace_shared_file(ranks, file, [&](const std::filesystem::path& draft) {
    if (ranks.rank() == 0) {
      detail::hdf5::check_holds_no_other(file, "result");
      Group root = Group::create_file(draft);
      write_header(root, "result");
      write_settings(root.create_group("settings"), settings);
      write_history(root.create_group("history"), result.steps);
      write_extras(root, extras, result.steps.size(), settings.overlap_strings.size());
      write_final_sum(root.create_group("sum"), settings.qubits, result.sum, is_shared);
      root.close();
    }
    if (is_shared) write_terms_in_turns(draft, *terms);
  });
}

SavedResult read_result(const std::filesystem::path& file) {
  const LibraryUse library;
  try {
    const Group root = Group::open_file(file);
    check_header(root, "result");
    SavedResult result{read_settings(root.open_group("settings")), {}, {}};
    result.steps = read_history(root.open_group("history"), result.settings.options.cutoff);
    result.extras = read_extras(root, result.steps.size(), result.settings.overlap_strings.size());
    result.sum = read_sum(root.open_group("sum"), result.settings.qubits);
    return result;
  } catch (const Error& error) {
    throw InputError(file.string(), error.what());
  }
}

bool detail::is_hdf5_file(const std::filesystem::path& file) {
  std::error_code is_absent;
  const LibraryUse library;
  return std::filesystem::is_regular_file(file, is_absent) && H5Fis_hdf5(file.c_str()) > 0;
}

}  // namespace coset
