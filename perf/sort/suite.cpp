// The suite `sort`.
#include "cases.hpp"

namespace coset::perf {
namespace {

void run_suite(Session& session) {
#ifdef COSET_PERF_CUDA
  if (session.backend() == Backend::cuda) return measure_cuda_sorts(session);
#endif
  measure_host_sorts(session);
}

const Registration registration({"sort", "the device-wide radix sort, top-k and reduce-by-key", run_suite});

}  // namespace
}  // namespace coset::perf
