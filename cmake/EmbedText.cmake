include("${CMAKE_CURRENT_LIST_DIR}/StringLiteral.cmake")

# Adds to the library the function `name`, which `header` declares, and which returns the text of
# `file`. Both paths start in src/. Editing the file configures anew.
function(pirkit_embed_text name header file)
  set(path "${PROJECT_SOURCE_DIR}/src/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  pirkit_string_literal(text "${path}")
  get_filename_component(stem "${file}" NAME_WE)
  file(CONFIGURE OUTPUT embedded_${stem}.cpp @ONLY CONTENT [[
// Generated from src/@file@ by cmake/EmbedText.cmake.
#include "@header@"

std::string_view pirkit::@name@() {
  return @text@;
}
]])
  target_sources(pirkit PRIVATE "${PROJECT_BINARY_DIR}/embedded_${stem}.cpp")
endfunction()
