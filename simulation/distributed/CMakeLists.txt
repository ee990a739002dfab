target_sources(coset_model PRIVATE
  agreement.cpp balance.cpp bands.cpp courier.cpp distributed_store.cpp export_gate.cpp export_way.cpp measurements.cpp
  ranks.cpp sampling.cpp shared_selection.cpp totals.cpp)
if(COSET_HAS_MPI)
  target_sources(coset_model PRIVATE mpi_transport.cpp)
  target_link_libraries(coset_model PRIVATE MPI::MPI_C)
else()
  target_sources(coset_model PRIVATE no_mpi.cpp)
endif()

target_sources(coset_simulation PRIVATE on_spaces.cpp)
if(COSET_ENABLE_CUDA)
  target_sources(coset_simulation_cuda PRIVATE cuda/premerge.cu)
endif()
