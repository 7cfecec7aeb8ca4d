# Script: writes OUTPUT, a source file that holds the record files FILES, named relative to ROOT.
include("${CMAKE_CURRENT_LIST_DIR}/StringLiteral.cmake")

file(WRITE "${OUTPUT}" "// Generated from ops/ by cmake/EmbedRecords.cmake.
#include \"ops/record_text.h\"

std::vector<pirkit::RecordFile> pirkit::embedded_record_files() {
  using namespace std::string_view_literals;
  return {
")
foreach(path IN LISTS FILES)
  pirkit_string_literal(text "${path}")
  file(RELATIVE_PATH name "${ROOT}" "${path}")
  file(APPEND "${OUTPUT}" "    {\"${name}\", ${text}sv},\n")
endforeach()
file(APPEND "${OUTPUT}" "  };\n}\n")
