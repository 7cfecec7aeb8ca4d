# Script: writes OUTPUT, a source file that holds the record files FILES, named relative to ROOT.
file(WRITE "${OUTPUT}" "// Generated from ops/ by cmake/EmbedRecords.cmake.
#include \"ops/record_text.h\"

std::vector<pirkit::RecordFile> pirkit::embedded_record_files() {
  using namespace std::string_view_literals;
  return {
")
foreach(path IN LISTS FILES)
  file(READ "${path}" text)
  file(RELATIVE_PATH name "${ROOT}" "${path}")
  file(APPEND "${OUTPUT}" "    {\"${name}\", R\"records(${text})records\"sv},\n")
endforeach()
file(APPEND "${OUTPUT}" "  };\n}\n")
