# The files that include Kokkos are a library of their own, so that nvcc compiles nothing else.
add_library(coset_drivers_backend STATIC common/backend.cpp common/summary.cpp)
target_link_libraries(coset_drivers_backend PUBLIC Coset::model PRIVATE Coset::algebra Coset::simulation Coset::tables)
if(COSET_ENABLE_CUDA) # so that the command and the Python package load where there is no driver
  target_sources(coset_drivers_backend INTERFACE common/lazy_cuda_driver.cpp)
  target_link_options(coset_drivers_backend INTERFACE LINKER:--as-needed)
  target_link_libraries(coset_drivers_backend INTERFACE ${CMAKE_DL_LIBS})
endif()

add_library(coset_drivers_common STATIC
  common/converge/convergence.cpp
  common/converge/cutoff_ladder.cpp
  common/converge/evidence.cpp
  common/converge/length_ladder.cpp
  common/converge/level_ladder.cpp
  common/converge/race_ladder.cpp
  common/converge/runner.cpp
  common/converge/series.cpp
  common/converge/step_ladder.cpp
  common/converge/weight_ladder.cpp
  common/environment.cpp
  common/problem.cpp
  common/value_text.cpp)
find_package(Threads REQUIRED)
target_link_libraries(coset_drivers_common PUBLIC Coset::io PRIVATE fmt::fmt Threads::Threads
                                           INTERFACE coset_drivers_backend)
target_include_directories(coset_drivers_common PUBLIC .)

add_executable(coset
  command/arguments.cpp
  command/converge.cpp
  command/echo.cpp
  command/inputs.cpp
  command/inspect.cpp
  command/job.cpp
  command/json_report.cpp
  command/main.cpp
  command/progress_bar.cpp
  command/recorder.cpp
  command/run.cpp
  command/sum.cpp
  command/sweep.cpp
  command/sweep_plot.cpp
  command/text_report.cpp)
target_link_libraries(coset PRIVATE coset_drivers_backend coset_drivers_common CLI11::CLI11 fmt::fmt
                                    nlohmann_json::nlohmann_json)

if(COSET_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
