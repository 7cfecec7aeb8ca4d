#include "ops/obstacles.h"

#include <stdexcept>

#include "ops/bad_edit.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/verify.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {

void blame(const Program& program, FunctionRef<void()> work) {
  std::string cause;
  try {
    work();
    return;
  } catch (const BadEdit& error) {
    cause = error.cause();
  } catch (const std::logic_error& error) {
    cause = error.what();  // Such as an index past the axes that a wrong type declares.
  }
  // A rewrite that stops midway can leave a region that the shape analysis must not see.
  if (find_faults(program).empty()) throw_if_any(find_shape_faults(program));
  fail_internal("a rewrite went wrong: {}", cause);
}

std::optional<std::string> refusal_of(const Operation& op, FunctionRef<void()> convert) {
  try {
    blame(op.program(), convert);
    return std::nullopt;
  } catch (Error& error) {
    if (error.kind() == ErrorKind::Unconvertible) return error.cause();
    error.add_place(describe(op));
    throw;
  }
}

void Obstacles::add(std::string_view op_name, std::string place, std::string reason) {
  Group& group = groups_[{std::string(op_name), std::move(reason)}];
  if (group.count++ == 0) group.first_place = std::move(place);
}

void Obstacles::add(const Operation& op, std::string reason) {
  std::string place = to_string(op.location());
  if (op.num_results() > 0 && !op.result()->name().empty()) {
    place += strformat("{}%{}", place.empty() ? "" : ", ", op.result()->name().str());
  }
  add(op.name(), std::move(place), std::move(reason));
}

bool Obstacles::attempt(const Operation& op, FunctionRef<void()> convert) {
  std::optional<std::string> reason = refusal_of(op, convert);
  if (reason) add(op, *reason);
  return !reason;
}

void Obstacles::throw_if_any(std::string_view goal, std::string_view advice) const {
  if (groups_.empty()) return;
  std::string text = strformat("cannot {}:", goal);
  for (const auto& [key, group] : groups_) {
    const auto& [op_name, reason] = key;
    std::string where = count_of(group.count, "op");
    if (!group.first_place.empty()) {
      where += strformat(", {} {}", group.count == 1 ? "at" : "first at", group.first_place);
    }
    // One obstacle stays on the first line, which is all that some logs keep.
    text += groups_.size() == 1 ? " " : "\n  ";
    text += printable(strformat("{} ({}): {}", op_name, where, reason));
  }
  if (!advice.empty()) text += strformat("\n{}", advice);
  throw Error(ErrorKind::Unconvertible, std::move(text));
}

}  // namespace pirkit
