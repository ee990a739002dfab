if(NOT Python3_Interpreter_FOUND OR COSET_SANITIZE)
  return()
endif()

set(check Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check_recipe.py" "${PROJECT_BINARY_DIR}"
          "${Kokkos_DIR}" "${KokkosKernels_DIR}")
add_test(NAME spack-arguments COMMAND ${check})
add_test(NAME spack-installation COMMAND ${check} Recipe.slow_test_of_the_installation)
set_tests_properties(spack-arguments PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(spack-installation PROPERTIES LABELS slow)
