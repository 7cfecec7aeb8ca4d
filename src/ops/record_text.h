#pragma once

// Cutting a file of records into records and clauses, by indentation alone. This is all that is
// done for every record at start-up.

#include <string_view>
#include <vector>

#include "pirkit/ops/op_def.h"
#include "pirkit/support/function_ref.h"

namespace pirkit {

struct RecordFile {
  std::string_view name;
  std::string_view text;
};

/// The files in ops/ and the tables of the targets, compiled into the library.
std::vector<RecordFile> embedded_record_files();

struct RecordText {
  std::string_view op_name;  ///< As written, without "pd_op.".
  std::string_view text;     ///< From "op" to the start of the next record.
  std::string_view file;
  std::size_t line;
  bool is_extension = false;  ///< It starts with "extend", and has no signature.
  bool is_builtin = true;
};

std::vector<RecordText> split_records(RecordFile file);

/// The first is the heading, under the keyword "op" or "extend".
std::vector<Clause> split_clauses(const RecordText& record);

/// Visits the first word of each clause with this keyword. Much cheaper than splitting the record.
void for_each_clause_head(const RecordText& record, std::string_view keyword,
                          FunctionRef<void(std::string_view)> visit);

/// The run of name characters that starts `text`, after any spaces.
std::string_view first_word(std::string_view text);

}  // namespace pirkit
