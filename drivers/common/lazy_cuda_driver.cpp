// Kokkos calls three functions of the GPU's driver, so a program would not even load on a login node that has none.
// These stand in for them, and load the driver at their first call. The types are those of cuda.h, without their names.

#include <dlfcn.h>

namespace {

template <class... Arguments>
int call_cuda_driver(const char* name, Arguments... arguments) {
  constexpr int not_initialized = 3;
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : not_initialized;
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {
int cuCtxGetDevice(int* device) { return call_cuda_driver("cuCtxGetDevice", device); }
int cuCtxPushCurrent_v2(void* context) { return call_cuda_driver("cuCtxPushCurrent_v2", context); }
int cuStreamGetCtx(void* stream, void** context) { return call_cuda_driver("cuStreamGetCtx", stream, context); }
}
#pragma GCC visibility pop
