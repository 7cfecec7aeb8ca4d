// The `torch` clause of a record. docs/reference/records/torch.md describes it.
#pragma once

#include "ops/hooks.h"
#include "targets/torch/translator.h"

namespace pirkit::torch {

/// Writes the statements for `op` and gives its results, or refuses.
using Form = void(Translator& t, const OpView& op);

/// The first form that fits the op.
void write_form(Translator& t, const OpView& op);

std::span<const Rewrite> rewrites_for(const Operation& op);

/// Throws if a clause is wrong.
bool has_form(Context& context, const OpDef& def);

/// Whether `x`, an operand of an elementwise op, can be written as a Python number. A number has no
/// dtype and no rank, so another operand must be a tensor that gives those to the result.
bool can_be_number(Translator& t, const OpView& op, Expr x);

/// A tuple or a list of the integers in this operand.
Code sizes_code(Translator& t, const OpView& op, std::string_view name);

HookTable<Form> arithmetic_forms();
HookTable<Form> control_flow_forms();
HookTable<Form> indexing_forms();
HookTable<Form> layer_forms();
HookTable<Form> product_forms();
HookTable<Form> shaping_forms();
HookTable<Form> window_forms();

}  // namespace pirkit::torch
