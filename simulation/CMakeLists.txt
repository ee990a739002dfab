# Coset::model is all of the simulator that needs no Kokkos.
coset_add_library(model
  channel.cpp circuit.cpp circuit_channels.cpp circuit_parameters.cpp communicator.cpp
  expression.cpp pauli_string.cpp pauli_sum.cpp product_state.cpp propagate_workspace.cpp propagated_sum.cpp
  plan/built_in_gates.cpp plan/channel_form.cpp plan/classical_bits.cpp plan/clifford_frame.cpp plan/folding.cpp
  plan/gate_checks.cpp plan/gate_graph.cpp plan/gate_list.cpp plan/gate_position.cpp plan/lowering.cpp
  plan/map_planner.cpp plan/noise_rules.cpp
  plan/packed_pauli.cpp plan/placing.cpp plan/reordering.cpp plan/run_plan.cpp plan/single_matrix.cpp plan/single_rotation.cpp
  plan/transfer_matrix.cpp plan/way_back.cpp plan/window.cpp plan/window_planner.cpp
  engine/cutoff_advice.cpp engine/exact_sum.cpp engine/gradient_run.cpp engine/run.cpp engine/run_checks.cpp
  engine/run_checkpoints.cpp engine/run_memory.cpp engine/run_traits.cpp engine/runs.cpp engine/start.cpp engine/stored_sum.cpp
  engine/term_order.cpp engine/windowed_sum.cpp
  engine/host/bin.cpp engine/host/bin_arrays.cpp engine/host/bin_program.cpp engine/host/class_binner.cpp
  engine/host/host_port.cpp engine/host/host_store.cpp engine/host/page_mapper.cpp engine/host/page_pool.cpp
  engine/host/loops/avx2.cpp engine/host/loops/avx512.cpp engine/host/loops/baseline.cpp
  engine/tiled/class_route.cpp engine/tiled/tile_shape.cpp engine/tiled/tile_tables.cpp engine/tiled/window_sizer.cpp)
target_link_libraries(coset_model PUBLIC Coset::core)

coset_add_library(simulation propagate.cpp)
target_link_libraries(coset_simulation PUBLIC Coset::model Coset::algorithms Kokkos::kokkos)
if(COSET_ENABLE_CUDA)
  coset_add_library(simulation_cuda engine/tiled/cuda/tile_kernels.cu)
  target_link_libraries(coset_simulation_cuda PUBLIC Coset::model CUDA::cudart)
  target_link_libraries(coset_simulation PRIVATE Coset::simulation_cuda)
endif()

# A fused multiply-add would round once where other back ends round twice. Without traps, truncation vectorizes.
foreach(library coset_model coset_simulation)
  target_compile_options(${library} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math;-fno-math-errno>")
endforeach()

target_sources(coset_model PRIVATE ../core/wording.cpp)
target_link_libraries(coset_model PRIVATE fmt::fmt "$<BUILD_INTERFACE:utf8::cpp>")

# These take long on their own, and what the compiler inlines into their loops must not depend on other files.
set_source_files_properties(propagate.cpp engine/host/bin.cpp engine/host/loops/avx512.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(algebra)
add_subdirectory(distributed)
