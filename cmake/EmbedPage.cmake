# Adds the page that `pirkit view` fills in to the library. Editing the page configures anew.
include("${CMAKE_CURRENT_LIST_DIR}/StringLiteral.cmake")

set(page_file "${PROJECT_SOURCE_DIR}/src/model/view/page.html")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page_file}")
pirkit_string_literal(page_text "${page_file}")
file(CONFIGURE OUTPUT embedded_page.cpp @ONLY CONTENT [[
// Generated from src/model/view/page.html by cmake/EmbedPage.cmake.
#include "model/view/page.h"

std::string_view pirkit::view::page_template() {
  return @page_text@;
}
]])
target_sources(pirkit PRIVATE "${PROJECT_BINARY_DIR}/embedded_page.cpp")
