# The command's files that include Kokkos are a library of their own, so that nvcc compiles nothing else.
add_library(coset_command_backend STATIC command/backend.cpp command/summary.cpp)
target_link_libraries(coset_command_backend PUBLIC Coset::model PRIVATE Coset::algebra Coset::simulation Coset::tables)
if(COSET_ENABLE_CUDA) # so that the command and the Python package load where there is no driver
  target_sources(coset_command_backend INTERFACE command/lazy_cuda_driver.cpp)
  target_link_options(coset_command_backend INTERFACE LINKER:--as-needed)
  target_link_libraries(coset_command_backend INTERFACE ${CMAKE_DL_LIBS})
endif()

add_executable(coset
  command/arguments.cpp
  command/checkpointing.cpp
  command/converge.cpp
  command/flag_values.cpp
  command/groups.cpp
  command/inputs.cpp
  command/inspect.cpp
  command/json_report.cpp
  command/launch.cpp
  command/main.cpp
  command/notes.cpp
  command/number_text.cpp
  command/progress_bar.cpp
  command/recorder.cpp
  command/run.cpp
  command/run_arguments.cpp
  command/sum.cpp
  command/sum_output.cpp
  command/table.cpp)
target_link_libraries(coset PRIVATE coset_command_backend Coset::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

if(COSET_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
