#include <coset/io/result_file.hpp>

#include <coset/io/hdf5/file.hpp>
#include <coset/io/hdf5/run_groups.hpp>
#include <coset/io/hdf5/settings_group.hpp>
#include <coset/io/hdf5/shared_file.hpp>
#include <coset/simulation/run/stored_sum.hpp>

namespace coset {
namespace {

namespace h5 = detail::hdf5;
using h5::Group;
using h5::SumWriter;

void write_extras(const Group& root, const RunExtras& extras, std::size_t steps, std::size_t strings) {
  h5::check_overlaps(extras.overlaps, steps, strings);
  if (strings > 0) write_rows(root.open_group("history"), "overlaps", extras.overlaps, strings);
  if (extras.gradient) write_list(root, "gradient", *extras.gradient);
}

RunExtras read_extras(const Group& root, std::size_t steps, std::size_t strings) {
  RunExtras extras;
  if (strings > 0) extras.overlaps = h5::read_rows<double>(root.open_group("history"), "overlaps", steps, strings);
  if (root.has_member("gradient")) extras.gradient = h5::read_list<double>(root, "gradient");
  return extras;
}

/// For a sum on many ranks, which `is_shared`, this only leaves room for the terms.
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
      SumWriter writer(root.open_group("sum"), first);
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
  const h5::LibraryUse library;
  const detail::StoredSum* const terms = stored_sum_of(result.sum);
  const detail::Ranks& ranks = terms != nullptr ? terms->ranks() : detail::Ranks::of(settings.options.communicator);
  const bool is_shared = terms != nullptr && ranks.size() > 1;
  detail::replace_shared_file(ranks, file, [&](const std::filesystem::path& draft) {
    if (ranks.rank() == 0) {
      Group root = h5::start_file(draft, file, "result");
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
  return h5::reading(file, [&] {
    const Group root = h5::open_file_of(file, "result");
    SavedResult result{read_settings(root.open_group("settings")), {}, {}};
    result.steps = read_history(root.open_group("history"), result.settings.options.cutoff);
    result.extras = read_extras(root, result.steps.size(), result.settings.overlap_strings.size());
    result.sum = read_sum(root.open_group("sum"), result.settings.qubits);
    return result;
  });
}

bool detail::is_hdf5_file(const std::filesystem::path& file) {
  std::error_code is_absent;
  const h5::LibraryUse library;
  return std::filesystem::is_regular_file(file, is_absent) && H5Fis_hdf5(file.c_str()) > 0;
}

}  // namespace coset
