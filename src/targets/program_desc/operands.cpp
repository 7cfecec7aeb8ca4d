#include "targets/program_desc/operands.h"

#include <algorithm>

#include "decompose/tensors/slicing.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

constexpr int kDeepestTwin = 32;

Expr joined(Exprs numbers) {
  std::ranges::transform(numbers, numbers.begin(), flatten);
  return concat(numbers, 0);
}

/// The single numbers that `array` was put together from; nothing if it came about otherwise.
std::optional<ValueRange> listed_numbers(const Value* array) {
  const Operation* join = defined_by(array, "pd_op.stack");
  if (!join) join = defined_by(array, "pd_op.concat");
  const std::optional<ValueRange> parts = combined_values(join ? join->operand(0) : array);
  const auto is_single = [](const Value* part) { return part && element_count(part->dims()) == 1; };
  return parts && std::ranges::all_of(*parts, is_single) ? parts : std::nullopt;
}

}  // namespace

const SlotProto* find_slot(const Binding& binding, bool is_list) {
  const auto found = std::ranges::find(binding.slots, is_list, &SlotProto::is_list);
  return found == binding.slots.end() ? nullptr : *found;
}

void OperandFitter::fit(const OpView& op, const Form& form) {
  for (std::size_t i = 0; i < form.rule->operands.size(); ++i) {
    const ValueDef& def = form.def->operands[i];
    const Binding& binding = form.rule->operands[i];
    const Expr value = op[def.name];
    if (!value.exists() || !binding.attribute || constant_ints(value.value())) continue;
    if (def.mutable_type->kind == pirkit::AttrKind::IntArray) {
      op.set({def.name, fit_array(value, binding, form.clamps(def.name))});
    } else if (binding.attribute->kind == AttrKind::Int) {
      op.set({def.name, narrowed(value, false)});
    }
  }
}

Value* OperandFitter::size_cast_back(const Operation& op) {
  const bool narrows = op.is("pd_op.cast") && op.attr("dtype").as_dtype() == DType::I32;
  return narrows && op.operand(0)->dtype() == DType::I64 ? narrow_twin(op.operand(0)) : nullptr;
}

Expr OperandFitter::fit_array(Expr array, const Binding& binding, bool is_bound) {
  ExprBuilder& b = array.builder();
  const bool takes_list = binding.slots.empty() || find_slot(binding, true);
  const bool takes_tensor = binding.slots.empty() || find_slot(binding, false);
  if (const std::optional<ValueRange> listed = listed_numbers(array.value())) {
    Exprs numbers = b.wrap(*listed);
    for (Expr& number : numbers) {
      number = narrowed(number, is_bound);
    }
    // A list has one dtype.
    const DType dtype = common_dtype(std::vector<Input>(numbers.begin(), numbers.end()));
    for (Expr& number : numbers) {
      number = cast(number, dtype);
    }
    return takes_list ? b.list(numbers) : joined(numbers);
  }
  const Expr whole = narrowed(array.has_rank() ? array : joined(b.parts(array)), is_bound);
  const std::optional<std::int64_t> count = element_count(whole.dims());
  if (count == 1 && takes_list) return b.list({whole});
  if (takes_tensor && !(is_bound && runtime_.quirks.mishandles_computed_bounds))
    return flatten(whole);
  if (!count || *count > std::int64_t{limits::kRank}) refuse("a list of sizes has no known length");
  Exprs numbers;
  for (std::int64_t i = 0; i < *count; ++i) {
    numbers.push_back(narrow(whole, 0, i, i + 1));
  }
  return b.list(numbers);
}

Expr OperandFitter::narrowed(Expr value, bool is_bound) {
  ExprBuilder& b = value.builder();
  if (Value* twin = narrow_twin(value.value())) return b.wrap(twin);
  if (const std::optional<std::int64_t> constant = value.integer()) {
    if (!is_bound) refuse("{} does not fit in 32 bits", *constant);
    return b.full(value.dims(), clamp_to_int32(*constant), DType::I32);
  }
  if (!is_bound || value.dtype() != DType::I64) return to_index(value);
  if (runtime_.is_framework) return value;
  return runtime_.quirks.mishandles_computed_bounds ? limited_bound(value) : to_index(value);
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
  if (!is_list && !has_trait(op, "size_arithmetic")) return nullptr;
  std::vector<Value*> operands = op.operands().to_vector();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!is_list && definition(op)->operands[i].mutable_type) continue;
    operands[i] = operands[i] ? narrow_twin(operands[i], depth + 1) : nullptr;
    if (!operands[i]) return nullptr;
  }
  if (is_list) return b.combine(operands);
  return b
      .create(functional_name(op), operands,
              {b.context().tensor_type(DType::I32, op.result()->dims())}, op.attrs())
      .result();
}

}  // namespace pirkit::legacy
