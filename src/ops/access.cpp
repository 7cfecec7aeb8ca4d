#include "pirkit/ops/access.h"

#include <algorithm>

#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {

Value* operand(const Operation& op, std::string_view name) {
  const OpDef* def = definition(op);
  const std::optional<std::size_t> index = def ? def->operand_index(name) : std::nullopt;
  if (!index) fail_invalid("{} has no operand {}", op.name().str(), quote(name));
  return op.operand(*index);
}

Value* result(const Operation& op, std::string_view name) {
  const OpDef* def = definition(op);
  const std::optional<std::size_t> index = def ? def->result_index(name) : std::nullopt;
  if (!index) fail_invalid("{} has no result {}", op.name().str(), quote(name));
  return op.result(*index);
}

std::string_view functional_name(const Operation& op) {
  const OpDef* def = op.is_in_place() ? definition(op) : nullptr;
  return def && def->functional ? def->functional->name : op.name();
}

bool is_named(const Operation& op, std::string_view name) {
  constexpr std::string_view kDefaultDialect = "pd_op.";
  const std::string_view full = functional_name(op);
  return full == name ||
         (full.starts_with(kDefaultDialect) && full.substr(kDefaultDialect.size()) == name);
}

Operation* defined_by(const Value* value, std::string_view name) {
  Operation* op = value ? value->defining_op() : nullptr;
  return op && functional_name(*op) == name ? op : nullptr;
}

std::optional<ValueRange> combined_values(const Value* vector) {
  const Operation* combine = defined_by(vector, "builtin.combine");
  if (!combine) return std::nullopt;
  return combine->operands();
}

bool is_overwritten(const Value& value) {
  // `array_pop` alone writes to its operand without an underscore in its name.
  if (!value.has_in_place_user() && !value.type().is<TensorArrayType>()) return false;
  for (const Use& use : value.uses()) {
    const OpDef* def = definition(use.user());
    if (!def && use.user().is_in_place()) return true;  // It may write to any operand.
    if (def && std::ranges::count(def->overwrites, use.index(), &Alias::operand) > 0) return true;
  }
  return false;
}

bool is_persistable(const Value& value) {
  const Operation* op = value.defining_op();
  if (!op) return false;
  const auto* flags = op->find_attr("persistable").get_if<ArrayAttr>();
  if (!flags || value.index() >= flags->size()) return op->is("builtin.parameter");
  return (*flags)[value.index()].as_bool();
}

}  // namespace pirkit
