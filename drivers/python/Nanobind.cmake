# Finds nanobind: where CMake looks for packages, in the interpreter, or else in an environment in the build tree that
# pip fills.

function(coset_ask_for_nanobind python out)
  execute_process(COMMAND "${python}" -m nanobind --cmake_dir OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE
                  ERROR_QUIET)
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

coset_ask_for_nanobind("${Python_EXECUTABLE}" nanobind_hint)
find_package(nanobind CONFIG QUIET HINTS "${nanobind_hint}")
if(NOT nanobind_FOUND)
  set(environment "${CMAKE_CURRENT_BINARY_DIR}/nanobind")
  message(STATUS "Installing nanobind into ${environment}")
  execute_process(COMMAND "${Python_EXECUTABLE}" -m venv "${environment}")
  execute_process(COMMAND "${environment}/bin/python" -m pip install --quiet --disable-pip-version-check nanobind==3.1.0)
  coset_ask_for_nanobind("${environment}/bin/python" nanobind_hint)
  if(NOT nanobind_hint)
    message(FATAL_ERROR "Could not install nanobind. Install it for ${Python_EXECUTABLE}, or set nanobind_ROOT.")
  endif()
  find_package(nanobind CONFIG REQUIRED HINTS "${nanobind_hint}")
endif()
