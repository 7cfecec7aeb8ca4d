#include "convert/legacy/lower/objections.h"

#include <algorithm>

#include "passes/decompose/expression.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The type by which a runtime picks the kernel.
const TensorType* subject_of(const Operation& op) {
  const OpDef& def = *definition(op);
  const bool has_data = !def.operands.empty() && !def.operands[0].mutable_type;
  if (!has_data && (op.num_results() == 0 || !def.has_fixed_values)) return nullptr;
  const Value* value = has_data ? op.operand(0) : op.result();
  if (!value) return nullptr;
  const auto* list = value->type().get_if<VectorType>();
  return list && !list->elements.empty() ? list->elements[0].dense() : value->type().dense();
}

bool is_alike(Attribute left, Attribute right) {
  return left == right ||
         (left.is_real() && right.is_real() && left.as_double() == right.as_double());
}

std::string rule_objection(const Operation& op, const Form& form) {
  const Rule& rule = *form.rule;
  for (std::size_t i = 0; i < rule.operands.size(); ++i) {
    const std::string_view name = form.def->operands[i].name;
    if (!op.operand(i) || !rule.operands[i].empty() || form.drops(name)) continue;
    return strformat("the legacy op has no input for {}", name);
  }
  for (std::size_t i = 0; i < rule.attributes.size(); ++i) {
    const std::string_view name = form.def->attributes[i].name;
    const Binding& binding = rule.attributes[i];
    if (binding.attribute || binding.implied.is<Place>() || form.drops(name)) continue;
    if (binding.implied && is_alike(op.attr(name), binding.implied)) continue;
    return strformat("the legacy op has no way to say {} = {}", name, to_string(op.attr(name)));
  }
  for (std::size_t i = 0; i < rule.results.size(); ++i) {
    if (!rule.results[i].empty() || !op.result(i)->has_uses()) continue;
    return strformat("the legacy op does not give {}", form.def->results[i].name);
  }
  return {};
}

std::string subject_objection(const Operation& op, const Support& support, Runtime runtime) {
  const TensorType* subject = subject_of(op);
  if (!subject) return {};
  const std::string_view who = runtime_name(runtime);
  const bool has_kernel = support.has_kernel_for(subject->dtype) &&
                          (runtime == Runtime::Paddle || !is_complex(subject->dtype));
  if (!has_kernel) return strformat("{} has no kernel for {}", who, long_name(subject->dtype));
  const std::int64_t rank = std::ssize(subject->dims);
  if (rank < support.least_rank || rank > support.most_rank) {
    return strformat("{} has no kernel for rank {}", who, rank);
  }
  return {};
}

std::string field_objection(const Operation& op, const Support& support, std::string_view who) {
  const OpDef& def = *definition(op);
  for (const auto& [name, values] : support.choices) {
    if (std::ranges::count(values, op.attr(name)) > 0) continue;
    return strformat("{} does not take {} = {}", who, name, to_string(op.attr(name)));
  }
  for (const std::size_t i : support.omitted_operands) {
    if (op.operand(i)) return strformat("{} does not take {}", who, def.operands[i].name);
  }
  for (const std::size_t i : support.unused_results) {
    if (op.result(i)->has_uses()) return strformat("{} does not give {}", who, def.results[i].name);
  }
  return {};
}

/// Only Paddle takes a variable in the place of an attribute.
std::string computed_objection(const Operation& op, const Form& form, Runtime runtime) {
  const Support* support = form.support(runtime);
  for (std::size_t i = 0; i < form.rule->operands.size(); ++i) {
    const Binding& binding = form.rule->operands[i];
    if (!binding.attribute || !op.operand(i)) continue;
    const bool has_slot =
        !binding.slots.empty() && !(support && std::ranges::count(support->constant_operands, i));
    const bool takes_variable = runtime == Runtime::Paddle && binding.attribute->takes_tensor;
    if (has_slot || takes_variable || constant_ints(op.operand(i))) continue;
    return strformat("{} takes only a constant for {}", runtime_name(runtime),
                     form.def->operands[i].name);
  }
  return {};
}

/// Paddle-Lite cannot allocate nothing, and divides by sizes.
bool computes_on_empty_tensor(const Operation& op) {
  const auto is_empty = [](const Value* value) {
    return value->has_uses() && value->type().is<TensorType>() &&
           std::ranges::count(value->dims(), 0) > 0;
  };
  return op.num_operands() > 0 && std::ranges::any_of(op.results(), is_empty);
}

bool holds_every_value(DType wide, DType narrow) {
  if (narrow != DType::Bool && !is_integer(narrow)) return false;
  if (wide == DType::F32) return size_of(narrow) <= 2;
  return (wide == DType::I32 || wide == DType::I64) && size_of(narrow) < size_of(wide);
}

}  // namespace

std::string find_objection(const Operation& op, const Form& form, Runtime runtime) {
  const std::string_view who = runtime_name(runtime);
  const Support* support = form.support(runtime);
  const bool is_missing = runtime != Runtime::Paddle && (!support || support->is_lacking);
  if (!form.is_writable() || is_missing) return strformat("{} has no such op", who);

  if (runtime == Runtime::Lite && computes_on_empty_tensor(op)) {
    return "Paddle-Lite computes no empty tensor";
  }

  std::string objection;
  if (support) objection = subject_objection(op, *support, runtime);
  if (support && objection.empty()) objection = field_objection(op, *support, who);
  if (form.rule && objection.empty()) objection = rule_objection(op, form);
  if (form.rule && objection.empty()) objection = computed_objection(op, form, runtime);
  return objection;
}

std::optional<DType> wider_dtype(const Operation& op, const Support* support) {
  const TensorType* subject = support ? subject_of(op) : nullptr;
  if (!subject || op.num_operands() == 0 || definition(op)->operands[0].mutable_type) return {};
  // It takes a cast to get to the wider dtype.
  if (support->has_kernel_for(subject->dtype) || op.is("pd_op.cast")) return {};
  for (const DType dtype : {DType::I32, DType::I64, DType::F32}) {
    if (support->has_kernel_for(dtype) && holds_every_value(dtype, subject->dtype)) return dtype;
  }
  return {};
}

std::vector<Value*> computed_in(DType dtype, OpBuilder& b, const Operation& op) {
  const OpDef& def = *definition(op);
  const DType narrow = subject_of(op)->dtype;
  std::vector<Value*> operands = op.operands().to_vector();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i] || def.operands[i].mutable_type) continue;
    operands[i] = map_tensors(b, operands[i], [&](Expr x, std::size_t) {
      return x.dtype() == narrow ? x.cast(dtype) : x;
    });
  }
  std::vector<Value*> results = remake(b, op, operands);
  if (is_settled(op)) results = settled(results);
  for (const Value* old : op.results()) {
    if (!old->has_uses()) continue;
    const auto* list = old->type().get_if<VectorType>();
    results[old->index()] = map_tensors(b, results[old->index()], [&](Expr x, std::size_t index) {
      return x.cast(list ? list->elements.at(index).dtype() : old->dtype());
    });
  }
  return results;
}

}  // namespace pirkit::legacy
