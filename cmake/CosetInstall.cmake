# Installs the headers, the libraries, the command, and the package that find_package(Coset) reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(coset_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Coset")
set(coset_bundle_dir "${CMAKE_INSTALL_LIBDIR}/coset/kokkos")

# Sets `out` to the package's component that holds `library`. Its folder decides.
function(coset_component_of library out)
  get_target_property(folder ${library} SOURCE_DIR)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
  if(folder MATCHES "^(core|algorithms)")
    set(${out} algorithms PARENT_SCOPE)
  elseif(folder STREQUAL "simulation/algebra")
    set(${out} algebra PARENT_SCOPE)
  elseif(folder MATCHES "^(simulation|io)")
    set(${out} ${CMAKE_MATCH_1} PARENT_SCOPE)
  else()
    message(FATAL_ERROR "${library} is declared in ${folder}, which belongs to no component of the package.")
  endif()
endfunction()

set(coset_components algorithms)
set(coset_header_folders core algorithms)
if(COSET_ENABLE_SIMULATION)
  list(APPEND coset_components simulation algebra io)
  list(APPEND coset_header_folders simulation io)
  set_target_properties(coset PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS coset)
endif()

install(DIRECTORY ${coset_header_folders} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/coset"
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")
install(FILES "${COSET_INCLUDE_DIR}/coset/version.hpp" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/coset")
install(FILES LICENSE TYPE DOC)

# The other libraries are installed only because these link them.
set(coset_public_libraries algorithms tables model simulation algebra io)

get_property(coset_libraries GLOBAL PROPERTY COSET_LIBRARIES)
foreach(name IN LISTS coset_libraries)
  coset_component_of(coset_${name} component)
  if(name IN_LIST coset_public_libraries)
    set_target_properties(coset_${name} PROPERTIES EXPORT_NAME ${name})
  else()
    set_target_properties(coset_${name} PROPERTIES EXPORT_NAME detail_${name})
  endif()
  install(TARGETS coset_${name} EXPORT Coset-${component} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endforeach()
foreach(component IN LISTS coset_components)
  install(EXPORT Coset-${component} NAMESPACE Coset:: DESTINATION "${coset_package_dir}")
endforeach()

# The cache may be deleted at any time, so a Kokkos from there goes into the installation.
if(coset_kokkos_prefix)
  install(DIRECTORY "${coset_kokkos_prefix}/" DESTINATION "${coset_bundle_dir}" USE_SOURCE_PERMISSIONS
          PATTERN complete EXCLUDE)
  set(coset_kokkos_hint "${coset_bundle_dir}")
  set(coset_kernels_hint "${coset_bundle_dir}")
else()
  set(coset_kokkos_hint "${Kokkos_DIR}")
  set(coset_kernels_hint "${KokkosKernels_DIR}")
endif()

configure_package_config_file(cmake/CosetConfig.cmake.in package/CosetConfig.cmake
                              INSTALL_DESTINATION "${coset_package_dir}" NO_SET_AND_CHECK_MACRO
                              PATH_VARS coset_kokkos_hint coset_kernels_hint)
write_basic_package_version_file(package/CosetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${coset_package_dir}")
