# The Python package. A build leaves it in python/ of the build tree, ready for PYTHONPATH.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(COSET_PYTHON "${Python_EXECUTABLE}" CACHE INTERNAL "The interpreter that the package is built for")
include(Nanobind.cmake)

set(package "${PROJECT_BINARY_DIR}/python/coset")
nanobind_add_module(coset_python NB_SUPPRESS_WARNINGS
                    bindings/circuits.cpp bindings/echoes.cpp bindings/evolutions.cpp bindings/fermions.cpp
                    bindings/ladders.cpp bindings/module.cpp bindings/runs.cpp bindings/sums.cpp
                    bindings/surrogates.cpp bindings/sweeps.cpp)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF) # not ours to lint
target_link_libraries(coset_python PRIVATE coset_drivers_backend coset_drivers_common)
set_target_properties(coset_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>"
                                              INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT APPLE) # another extension may hold another Kokkos
  target_link_options(coset_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/coset" coset/*)
file(MAKE_DIRECTORY "${package}")
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/coset/${entry}" "${package}/${entry}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set(COSET_PYTHON_INSTALL_DIR .)
  set_target_properties(coset PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS coset RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
else()
  set(COSET_PYTHON_INSTALL_DIR "lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages"
      CACHE STRING "Where the Python package is installed, within the prefix")
endif()
install(TARGETS coset_python LIBRARY DESTINATION "${COSET_PYTHON_INSTALL_DIR}/coset" COMPONENT python)
install(DIRECTORY coset DESTINATION "${COSET_PYTHON_INSTALL_DIR}" COMPONENT python PATTERN __pycache__ EXCLUDE)
