// Moves tables between standard containers and an execution space.
#pragma once

#include <coset/algorithms/table.hpp>

#include <cstdint>
#include <vector>

#include "algorithms/arrays.hpp"
#include "plain_table.hpp"

namespace coset::test {

template <class Space>
void* data_of(const Table<Space>& table, std::size_t index) {
  void* data = nullptr;
  visit_type(table.schema()[index].type,
             [&](auto item) { data = table.template column<decltype(item)>(index).data(); });
  return data;
}

template <class Space>
Table<Space> to_table(const Space& space, const PlainTable& plain) {
  const Table<Space> table(space, schema_of(plain), plain.empty() ? 0 : plain[0].size());
  for (std::size_t i = 0; i < plain.size(); ++i) {
    copy_bytes<typename Space::memory_space, Kokkos::HostSpace>(space, data_of(table, i), plain[i].bytes.data(),
                                                                plain[i].bytes.size());
  }
  return table;
}

/// The first rows of `table`, with a count that only the device knows.
template <class Space>
Table<Space> hide_rows(const Space& space, const Table<Space>& table, std::uint64_t rows) {
  const Kokkos::View<std::uint64_t, typename Space::memory_space> count("test");
  Kokkos::deep_copy(count, rows);
  return table.head(space, count);
}

template <class Space>
PlainTable to_plain(const Space& space, const Table<Space>& table) {
  table.wait();
  PlainTable plain;
  for (const Field& field : table.schema()) {
    std::vector<char> bytes;
    visit_type(field.type, [&](auto item) { bytes.resize(table.rows() * sizeof item); });
    copy_bytes<Kokkos::HostSpace, typename Space::memory_space>(space, bytes.data(), data_of(table, plain.size()),
                                                                bytes.size());
    plain.push_back({field, bytes});
  }
  return plain;
}

}  // namespace coset::test
