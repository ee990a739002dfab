# Coset::model is all of the simulator that needs no Kokkos. The folders stand in the order of docs/architecture.md.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS model/*.cpp terms/*.cpp comm/*.cpp compile/*.cpp window/*.cpp store/*.cpp
                                            distributed/*.cpp run/*.cpp surrogate/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(on_spaces|mpi_transport|no_mpi)\\.cpp$")
coset_add_library(model ${sources} ../core/wording.cpp)
target_link_libraries(coset_model PUBLIC Coset::core PRIVATE fmt::fmt "$<BUILD_INTERFACE:utf8::cpp>")

coset_add_library(simulation run/on_spaces.cpp run/echo/on_spaces.cpp surrogate/on_spaces.cpp)
target_link_libraries(coset_simulation PUBLIC Coset::model Coset::algorithms Kokkos::kokkos)
if(COSET_HAS_MPI)
  target_sources(coset_model PRIVATE comm/mpi_transport.cpp)
  target_link_libraries(coset_model PRIVATE MPI::MPI_C)
  if(COSET_DEVICE)
    set_source_files_properties(comm/mpi_transport.cpp PROPERTIES COMPILE_DEFINITIONS COSET_DETAIL_HAS_${COSET_DEVICE})
  endif()
  target_sources(coset_simulation PRIVATE distributed/on_spaces.cpp)
  set_source_files_properties(run/on_spaces.cpp PROPERTIES COMPILE_DEFINITIONS COSET_DETAIL_HAS_MPI)
else()
  target_sources(coset_model PRIVATE comm/no_mpi.cpp)
endif()
if(COSET_ENABLE_CUDA)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS distributed/*.cu store/*.cu)
  coset_add_library(simulation_cuda ${kernels})
  set_target_properties(coset_simulation_cuda PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(coset_simulation_cuda PUBLIC Coset::model CUDA::cudart)
  target_link_libraries(coset_simulation PRIVATE Coset::simulation_cuda)
endif()

# A fused multiply-add would round once where other back ends round twice. Without traps, truncation vectorizes.
set(COSET_EXACT_ARITHMETIC "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math;-fno-math-errno>" CACHE INTERNAL "")
target_compile_options(coset_model PRIVATE "${COSET_EXACT_ARITHMETIC}")
target_compile_options(coset_simulation PRIVATE "${COSET_EXACT_ARITHMETIC}")

# These take long on their own, and what the compiler inlines into their loops must not depend on other files.
set_source_files_properties(distributed/on_spaces.cpp run/on_spaces.cpp store/host/bin.cpp store/host/loops/avx512.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(algebra)
