# rocmcheck_embed(TARGET FUNCTION FOLDER FILE...) builds text files into a target. It defines
# `std::span<const EmbeddedFile> FUNCTION()`, as in src/knowledge/built_in.hpp. The files are relative to the folder.

if(CMAKE_SCRIPT_MODE_FILE)
  set(code "#include \"knowledge/built_in.hpp\"\nnamespace rocmcheck {\nusing namespace std::string_view_literals;\n")
  string(APPEND code "std::span<const EmbeddedFile> ${FUNCTION}() {\n  static constexpr EmbeddedFile files[] = {\n")
  foreach(file IN LISTS FILES)
    file(READ "${FOLDER}/${file}" text)
    string(APPEND code "{\"${file}\"sv, R\"embedded_file(${text})embedded_file\"sv},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "${code}  };\n  return files;\n}\n}\n")
  return()
endif()

function(rocmcheck_embed target function folder)
  set(output ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE inputs)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} "-DFILES=${ARGN}" -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
