#include "targets/torch/script.h"

#include "support/format.h"
#include "support/numbers.h"

namespace pirkit::torch {
namespace {

constexpr char kEndOfMark = '\4';

}  // namespace

Code mark(Mark kind, Id id) {
  return strformat("{}{}{}", static_cast<char>(kind), id, kEndOfMark);
}

Code replace_marks(std::string_view code, Mark kind, FunctionRef<Code(Id)> replacement) {
  Code replaced;
  while (true) {
    const std::size_t start = code.find(static_cast<char>(kind));
    replaced += code.substr(0, start);
    if (start == std::string_view::npos) return replaced;
    const std::size_t end = code.find(kEndOfMark, start);
    replaced += replacement(parse_number<Id>(code.substr(start + 1, end - start - 1)).value());
    code.remove_prefix(end + 1);
  }
}

void for_each_mark(std::string_view code, Mark kind, FunctionRef<void(Id)> visit) {
  replace_marks(code, kind, [&](Id id) {
    visit(id);
    return Code();
  });
}

void for_each_statement(std::span<const Statement> body,
                        FunctionRef<void(const Statement&)> visit) {
  for (const Statement& statement : body) {
    visit(statement);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.otherwise, visit);
  }
}

}  // namespace pirkit::torch
