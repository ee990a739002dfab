coset_add_test(docs-library SOURCES library_test.cpp LIBRARIES Coset::algebra Coset::io Coset::simulation Coset::tables)
target_compile_definitions(test-docs-library PRIVATE "COSET_DOCS_FILES=\"${CMAKE_CURRENT_SOURCE_DIR}/files\"")

add_executable(docs-segments segments.cpp)
target_link_libraries(docs-segments PRIVATE Coset::algorithms)
add_test(NAME docs-segments COMMAND docs-segments)
set_tests_properties(docs-segments PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

if(Python3_Interpreter_FOUND AND NOT COSET_SANITIZE)
  add_test(NAME docs-snippets
           COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check_snippets.py" $<TARGET_FILE:coset>)
  set_tests_properties(docs-snippets PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()
