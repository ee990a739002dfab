# Each header must compile alone, and when included twice. Those in cuda/ folders need the toolkit, and are left out.
set(patterns core algorithms simulation io)
list(TRANSFORM patterns REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.hpp")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
list(FILTER headers EXCLUDE REGEX "/cuda/")
if(NOT COSET_HAS_MPI)
  list(REMOVE_ITEM headers simulation/mpi_communicator.hpp)
endif()

add_library(coset_headers_alone OBJECT EXCLUDE_FROM_ALL)
foreach(header IN LISTS headers)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/generated/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <coset/${header}>\n#include <coset/${header}>\n")
  target_sources(coset_headers_alone PRIVATE "${source}")
endforeach()
target_link_libraries(coset_headers_alone PRIVATE Coset::core Kokkos::kokkos HDF5::HDF5 nlohmann_json::nlohmann_json)
target_link_libraries(coset_headers_alone PRIVATE Kokkos::kokkoskernels $<TARGET_NAME_IF_EXISTS:MPI::MPI_C>)
set_target_properties(coset_headers_alone PROPERTIES UNITY_BUILD OFF)
target_compile_options(coset_headers_alone PRIVATE -O0)

add_test(NAME headers-self-contained
         COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --config $<CONFIG> --target coset_headers_alone)
set_tests_properties(headers-self-contained PROPERTIES RUN_SERIAL ON LABELS slow)
