#pragma once

#include <coset/simulation/store/host/bin.hpp>
#include <coset/simulation/terms/key_map.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// A KeyMap as a list of operations on planes. It does to a block of rows what map_row does to one.
struct MapProgram {
  /// A bit that keys may have, and its image i^phase X^x Z^z.
  struct Image {
    std::uint32_t bit;
    std::uint32_t phase;
    std::uint32_t bits_end;  ///< in `image_bits`
  };

  MapProgram(const KeyMap& map, std::span<const Word> support, RowShape shape, const Rule& rule,
             InstructionSet instructions);

  RowShape shape;
  Rule rule;
  bool truncates;  ///< see KeyMap
  InstructionSet instructions;
  std::vector<Image> images;
  std::vector<std::uint32_t> image_bits;
};

/// One thread's part in taking rows through a run of Cliffords.
class PageMapper {
 public:
  /// Maps the rows in place. Adds to `yield` the number that are kept, their support, and what is dropped.
  void map(const MapProgram& program, std::span<Page* const> pages, const PagePool& pool, Bin::Yield& yield);

 private:
  template <class Format>
  void map_block(const MapProgram& program, Format format, Word* rows);

  std::vector<Word> rows_;
  std::vector<Plane> old_planes_;
  std::vector<Plane> new_planes_;
};

}  // namespace coset::detail
