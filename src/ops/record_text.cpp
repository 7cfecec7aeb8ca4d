#include "ops/record_text.h"

#include <algorithm>

#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

constexpr std::size_t kContinuationIndent = 4;

/// Removes the first line from `text` and returns it, with its line end.
inline std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  const std::string_view line = end == std::string_view::npos ? text : text.substr(0, end + 1);
  text.remove_prefix(line.size());
  return line;
}

bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

std::size_t indent_of(std::string_view line) {
  return std::ranges::find_if_not(line, [](char c) { return is_space(c); }) - line.begin();
}

bool is_blank_or_comment(std::string_view line) {
  const std::size_t indent = indent_of(line);
  return indent == line.size() || line[indent] == '#';
}

void extend_through(std::string_view& text, std::string_view line) {
  text = {text.data(), line.data() + line.size()};
}

}  // namespace

std::string_view first_word(std::string_view text) {
  text.remove_prefix(indent_of(text));
  const auto ends_word = [](char c) { return is_space(c) || c == '(' || c == ':' || c == ','; };
  return {text.begin(), std::ranges::find_if(text, ends_word)};
}

std::vector<RecordText> split_records(RecordFile file) {
  std::vector<RecordText> records;
  std::string_view rest = without_bom(file.text);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    const bool is_extension = line.starts_with("extend ");
    if (is_extension || line.starts_with("op ")) {
      const std::string_view name = first_word(line.substr(line.find(' ')));
      records.push_back({name, line, file.name, number, is_extension});
    } else if (is_space(line[0]) && !records.empty()) {
      extend_through(records.back().text, line);
    } else if (!is_blank_or_comment(line)) {
      throw Error(ErrorKind::Format, R"(expected "op" or "extend" at the start of the line)",
                  strformat("line {}, column 1", number), std::string(file.name));
    }
  }
  return records;
}

std::vector<Clause> split_clauses(const RecordText& record) {
  constexpr std::size_t kUsualCount = 8;
  std::vector<Clause> clauses;
  clauses.reserve(kUsualCount);
  std::string_view rest = record.text;
  for (std::size_t number = record.line; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (is_blank_or_comment(line)) continue;
    const std::size_t indent = indent_of(line);
    if (indent >= kContinuationIndent) {
      extend_through(clauses.back().text, line);
      continue;
    }
    const std::string_view keyword = first_word(line);
    const std::size_t start = indent + keyword.size();
    clauses.push_back(
        {keyword, line.substr(start), record.file, number, start + 1, record.is_builtin});
  }
  return clauses;
}

void for_each_clause_head(const RecordText& record, std::string_view keyword,
                          FunctionRef<void(std::string_view)> visit) {
  std::string_view rest = record.text;
  take_line(rest);
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    const std::size_t indent = indent_of(line);
    if (indent >= kContinuationIndent || !line.substr(indent).starts_with(keyword)) continue;
    if (first_word(line) == keyword) visit(first_word(line.substr(indent + keyword.size())));
  }
}

}  // namespace pirkit
