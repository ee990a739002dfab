add_library(coset_perf_table_peers STATIC python_peers.cpp)
target_compile_definitions(coset_perf_table_peers PRIVATE
  "COSET_PEERS_SOURCES=\"${CMAKE_CURRENT_SOURCE_DIR}\"" "COSET_PEERS_HOME=\"${CMAKE_CURRENT_BINARY_DIR}\"")
if(COSET_ENABLE_CUDA)
  target_sources(coset_perf_table_peers PRIVATE thrust_peer.cu)
endif()
coset_add_perf_suite(tables SOURCES suite.cpp LIBRARIES coset_perf_table_peers Coset::tables Coset::io)
