# The compiled part of the algorithms includes no Kokkos.
coset_add_library(algorithms detail/arguments.cpp)
target_link_libraries(coset_algorithms PUBLIC Coset::core INTERFACE Kokkos::kokkos)

if(COSET_ENABLE_CUDA)
  target_sources(coset_algorithms PRIVATE cuda/cub_sort.cu cuda/device_sort.cu)
  target_link_libraries(coset_algorithms PUBLIC CUDA::cudart)
endif()

add_subdirectory(tables)
