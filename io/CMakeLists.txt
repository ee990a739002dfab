coset_add_library(io
  hdf5/dataset.cpp
  hdf5/file_header.cpp
  hdf5/group.cpp
  hdf5/handle.cpp
  hdf5/settings_group.cpp
  hdf5/sum_group.cpp
  input_error.cpp
  noise/placement.cpp
  noise_model.cpp
  pauli_sum_text.cpp
  product_state_text.cpp
  qasm.cpp
  qasm/angles.cpp
  qasm/gates.cpp
  qasm/includes.cpp
  qasm/lexer.cpp
  qasm/measurements.cpp
  qasm/program.cpp
  qasm/registers.cpp
  replace_file.cpp
  result_file.cpp
  table_parts.cpp
  text/numbers.cpp
  text/source_text.cpp
  text/unicode.cpp)
target_link_libraries(coset_io PUBLIC Coset::model Coset::table_model PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
set_property(SOURCE hdf5/file_header.cpp PROPERTY COMPILE_DEFINITIONS "COSET_VERSION=\"${PROJECT_VERSION}\"")
