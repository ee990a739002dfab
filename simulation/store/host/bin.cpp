#include <coset/simulation/store/host/bin.hpp>
#include <coset/simulation/store/host/bin_channels.hpp>
#include <coset/simulation/store/host/bin_rotation.hpp>
#include <coset/simulation/store/host/vector_dispatch.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

/// Takes `growth` of the free rows, unless there are too few.
bool admit(std::int64_t growth, const Bin::Output& output) {
  if (output.free_rows == nullptr || output.free_rows->fetch_sub(growth) >= growth || growth <= 0) return true;
  *output.free_rows += growth;
  output.yield.is_full = true;
  return false;
}

template <class Format>
COSET_INLINE bool run_window(BinEntries<Format> bin, std::span<Page* const> chains, const Bin::Output& output,
                             std::uint64_t* slopes) {
  const BinProgram& program = bin.program;
  if (!bin.load(chains, output.pages.pool())) return false;
  // The bins before it in this pass tell better than the last pass how much it will grow.
  const Bin::Yield& so_far = output.yield;
  const double growth =
      so_far.loaded == 0 ? program.growth : static_cast<double>(so_far.entries) / static_cast<double>(so_far.loaded);
  bin.expected = static_cast<std::size_t>(growth * static_cast<double>(bin.entries));
  const auto loaded = static_cast<std::int64_t>(bin.entries);
  std::size_t most_entries = bin.entries;
  const std::span<const WindowNoise> noise = program.window.noise;
  for (std::size_t gate = 0, channel = 0;; ++gate) {
    for (; channel < noise.size() && noise[channel].gates_before == gate; ++channel) {
      BinChannels(bin).apply_noise(channel);
    }
    if (gate == program.gates.size()) break;

    const std::size_t first_born = bin.entries;
    const bool fits =
        program.gates[gate].matrix != nullptr
            ? BinChannels(bin).apply_matrix(gate)
            : BinRotation(bin, gate).apply(is_differential<typename Format::Coefficient> ? slopes + gate : nullptr);
    if (!fits) return false;
    if (bin.entries > first_born) {
      bin.mark_alive_from(first_born);
      for (int w = 0; w < bin.words(); ++w) output.yield.support[w] |= program.generators[gate * bin.words() + w];
    }
    most_entries = std::max(most_entries, bin.entries);
    if (bin.is_mostly_dead()) bin.compact();
  }
  if (!admit(static_cast<std::int64_t>(bin.entries - bin.dead) - loaded, output)) return false;
  bin.write(output.rows, output.pages);
  output.yield.dropped += bin.dropped;
  output.yield.entries += most_entries;
  output.yield.loaded += loaded;
  output.yield.largest = std::max<std::uint64_t>(output.yield.largest, most_entries);
  return true;
}

}  // namespace

bool Bin::run(const BinProgram& program, std::span<Page* const> chains, const Output& output) {
  slopes_.assign(output.yield.slopes.size(), 0);
  arrays_.is_guided = program.rule.is_guided;
  bool fits = false;
  try {
    run_host_kernel(program.instructions, program.shape,
                    [&]<class Format>(Format format) __attribute__((always_inline)) {
                      fits = run_window(BinEntries<Format>{arrays_, program, format}, chains, output, slopes_.data());
                    });
  } catch (const BinTooLarge&) {
    if (output.free_rows == nullptr) throw;
    arrays_.release();
    output.yield.is_full = true;
  }
  for (std::size_t gate = 0; gate < slopes_.size() && fits; ++gate) output.yield.slopes[gate] += slopes_[gate];
  return fits;
}

}  // namespace coset::detail
