# Stands in for the top CMakeLists.txt in a wheel build, and takes the package and the command from the finished build in
# COSET_BUILD_DIR. That tests all of a wheel but its compilation, which takes minutes.
cmake_minimum_required(VERSION 3.22)
project(Prebuilt LANGUAGES NONE)

set(prefix "${PROJECT_BINARY_DIR}/prefix")
execute_process(COMMAND "${CMAKE_COMMAND}" --install "$ENV{COSET_BUILD_DIR}" --component python --prefix "${prefix}"
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE module "${prefix}/*/py.typed")
cmake_path(GET module PARENT_PATH package)
install(DIRECTORY "${package}" DESTINATION . COMPONENT python)
install(PROGRAMS "$ENV{COSET_BUILD_DIR}/bin/coset" DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)

add_custom_target(coset)
add_custom_target(coset_python)
