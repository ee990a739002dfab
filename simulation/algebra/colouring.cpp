#include <coset/core/kokkos_compat.hpp>
#include <coset/simulation/algebra/operations.hpp>

#include <KokkosGraph_Distance1Color.hpp>

#if __has_include(<KokkosGraph_color_d1_spec.hpp>)
#define COSET_COLOURING_NEEDS_KERNELS_HANDLE
#include <KokkosKernels_Handle.hpp>
#endif

namespace coset::detail {
namespace {

#ifdef KOKKOS_ENABLE_SERIAL
using Space = Kokkos::Serial;
#else
using Space = Kokkos::DefaultHostExecutionSpace;
#endif
using Memory = Kokkos::HostSpace;

#ifdef COSET_COLOURING_NEEDS_KERNELS_HANDLE
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, Space, Memory, Memory>;
#else
/// The part of a KokkosKernelsHandle that early versions ask for. Clang 19 cannot compile the whole of theirs.
class Handle {
 public:
  using nnz_lno_t = int;
  using GraphColoringHandleType =
      KokkosGraph::GraphColoringHandle<const std::size_t, const int, const int, Space, Memory, Memory>;

  void create_graph_coloring_handle(KokkosGraph::ColoringAlgorithm algorithm) { handle_.set_algorithm(algorithm); }
  GraphColoringHandleType* get_graph_coloring_handle() { return &handle_; }
  static bool get_verbose() { return false; }

 private:
  GraphColoringHandleType handle_;
};
#endif

}  // namespace

// Of Kokkos Kernels' algorithms, only the serial one will do. The speculative ones depend on timing, and the
// deterministic parallel ones fail on dense graphs: VBD has too few colours for a clique, and VBDBIT hangs past 64.
// The serial one heeds only neighbours that have a colour, so the graph can leave out the later ones.
std::vector<int> colour_greedily(const ConflictGraph& graph) {
  using Device = Kokkos::Device<Space, Memory>;
  const int vertices = static_cast<int>(graph.starts.size() - 1);
  const Kokkos::View<const std::size_t*, Device> starts(graph.starts.data(), graph.starts.size());
  const Kokkos::View<const int*, Device> neighbours(graph.neighbours.data(), graph.neighbours.size());

  Handle handle;
  handle.create_graph_coloring_handle(KokkosGraph::COLORING_SERIAL);
  KokkosGraph::Experimental::graph_color(&handle, vertices, vertices, starts, neighbours);
  const auto colours = handle.get_graph_coloring_handle()->get_vertex_colors();
  return {colours.data(), colours.data() + vertices};
}

}  // namespace coset::detail
