#include "convert/legacy/lower/operands.h"

#include <algorithm>
#include <array>

#include "passes/decompose/expression.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

constexpr int kDeepestTwin = 32;

constexpr auto kSizeArithmetic = std::to_array<std::string_view>(
    {"pd_op.slice", "pd_op.reshape", "pd_op.squeeze", "pd_op.unsqueeze", "pd_op.assign",
     "pd_op.stack", "pd_op.concat", "pd_op.add", "pd_op.subtract", "pd_op.multiply", "pd_op.scale",
     "pd_op.floor_divide", "pd_op.remainder", "pd_op.maximum", "pd_op.minimum"});

/// The single numbers that `array` was put together from; nothing if it came about otherwise.
std::optional<ValueRange> listed_numbers(const Value* array) {
  const Operation* join = defined_by(array, "pd_op.stack");
  if (!join) join = defined_by(array, "pd_op.concat");
  const std::optional<ValueRange> parts = combined_values(join ? join->operand(0) : array);
  const auto is_single = [](const Value* part) { return part && element_count(part->dims()) == 1; };
  return parts && std::ranges::all_of(*parts, is_single) ? parts : std::nullopt;
}

Value* joined(OpBuilder& b, const std::vector<Value*>& numbers) {
  std::vector<Expr> parts;
  parts.reserve(numbers.size());
  for (Value* number : numbers) {
    parts.push_back(Expr(b, number).reshape(Ints{-1}));
  }
  return concat(parts, 0);
}

}  // namespace

Expr limited_bound(Expr bound) {
  return maximum(minimum(bound, bound.constant(kFarBound)), bound.constant(-kFarBound))
      .cast(DType::I32);
}

const SlotProto* find_slot(const Binding& binding, bool is_list) {
  const auto found = std::ranges::find(binding.slots, is_list, &SlotProto::is_list);
  return found == binding.slots.end() ? nullptr : *found;
}

void OperandFitter::fit(Operation& op, const Form& form) {
  OpBuilder b(op);
  for (std::size_t i = 0; i < form.rule->operands.size(); ++i) {
    const ValueDef& def = form.def->operands[i];
    const Binding& binding = form.rule->operands[i];
    Value* value = op.operand(i);
    if (!value || !binding.attribute || constant_ints(value)) continue;
    if (def.mutable_type->kind == pirkit::AttrKind::IntArray) {
      op.set_operand(i, fit_array(b, value, binding, form.clamps(def.name)));
    } else if (binding.attribute->kind == AttrKind::Int) {
      op.set_operand(i, narrowed(b, value, false));
    }
  }
}

Value* OperandFitter::size_cast_back(const Operation& op) {
  const bool narrows = op.is("pd_op.cast") && op.attr("dtype").as_dtype() == DType::I32;
  return narrows && op.operand(0)->dtype() == DType::I64 ? narrow_twin(op.operand(0)) : nullptr;
}

Value* OperandFitter::fit_array(OpBuilder& b, Value* array, const Binding& binding, bool is_bound) {
  const bool takes_list = binding.slots.empty() || find_slot(binding, true);
  const bool takes_tensor = binding.slots.empty() || find_slot(binding, false);
  std::vector<Value*> numbers;
  if (const std::optional<ValueRange> listed = listed_numbers(array)) {
    for (Value* number : *listed) {
      numbers.push_back(narrowed(b, number, is_bound));
    }
    // A list has one dtype.
    const auto is_wide = [](const Value* number) { return number->dtype() == DType::I64; };
    const DType dtype = std::ranges::any_of(numbers, is_wide) ? DType::I64 : DType::I32;
    for (Value*& number : numbers) {
      number = Expr(b, number).cast(dtype);
    }
    return takes_list ? b.combine(numbers) : joined(b, numbers);
  }

  if (array->type().is<VectorType>()) array = joined(b, b.split(array));
  const Expr whole(b, narrowed(b, array, is_bound));
  const std::optional<std::int64_t> count = element_count(whole.dims());
  if (count == 1 && takes_list) return b.combine({whole});
  // Paddle-Lite counts the bounds of a slice before it has read them.
  const bool is_list_safer = is_bound && runtime_ == Runtime::Lite;
  if (takes_tensor && !is_list_safer) return whole.rank() == 1 ? whole : whole.reshape(Ints{-1});
  if (!count || *count > std::int64_t{limits::kRank}) refuse("a list of sizes has no known length");
  for (std::int64_t i = 0; i < *count; ++i) {
    numbers.push_back(whole.slice(0, i, i + 1));
  }
  return b.combine(numbers);
}

Value* OperandFitter::narrowed(OpBuilder& b, Value* value, bool is_bound) {
  if (Value* twin = narrow_twin(value)) return twin;
  if (const std::optional<std::int64_t> constant = constant_int(value)) {
    if (!is_bound) refuse("{} does not fit in 32 bits", *constant);
    return b.full(DType::I32, value->dims(), clamp_to_int32(*constant));
  }
  if (!is_bound || value->dtype() != DType::I64) return Expr(b, value).cast(DType::I32);
  const Expr bound(b, value);
  if (runtime_ == Runtime::Paddle) return bound;
  if (runtime_ == Runtime::OpenVino) return bound.cast(DType::I32);
  return limited_bound(bound);
}

Value* OperandFitter::narrow_twin(Value* value, int depth) {
  if (const auto found = twins_.find(value); found != twins_.end()) {
    if (!found->second || !found->second->is_erased()) return found->second;
  }
  const auto* type = value->type().get_if<TensorType>();
  if (type && type->dtype == DType::I32) return value;
  Operation* op = value->defining_op();
  if (!op || depth > kDeepestTwin || (type && type->dtype != DType::I64)) return nullptr;
  return twins_[value] = make_twin(*op, depth);
}

Value* OperandFitter::make_twin(Operation& op, int depth) {
  OpBuilder b(op);
  if (op.is("pd_op.shape64")) return b.value("shape", op.operands());
  if (op.is("pd_op.cast")) return op.operand(0)->dtype() == DType::I32 ? op.operand(0) : nullptr;
  if (const std::optional<Tensor> literal = literal_tensor(op.result())) {
    if (!constant_ints(op.result())) return nullptr;  // It is too long.
    const Ints values = literal->to_ints();
    const auto fits = [](std::int64_t number) { return number == clamp_to_int32(number); };
    if (!std::ranges::all_of(values, fits)) return nullptr;
    return b.constant(Tensor::from_ints(DType::I32, literal->dims(), values));
  }

  const bool is_list = op.is("builtin.combine");
  if (!is_list && std::ranges::count(kSizeArithmetic, op.name().str()) == 0) return nullptr;
  std::vector<Value*> operands = op.operands().to_vector();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!is_list && definition(op)->operands[i].mutable_type) continue;
    operands[i] = operands[i] ? narrow_twin(operands[i], depth + 1) : nullptr;
    if (!operands[i]) return nullptr;
  }
  return is_list ? b.combine(operands) : remake(b, op, operands).front();
}

}  // namespace pirkit::legacy
