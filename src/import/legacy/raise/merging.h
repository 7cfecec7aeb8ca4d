#pragma once

// What conditions and loops share. Where two paths meet, a variable may hold values of different
// types, or none on one of them.

#include "import/legacy/raise/translator.h"

namespace pirkit::legacy {

bool is_typed(const Value* value);

/// Like `Translator::read`, but null too for a value that PIR has no type for.
Value* read_typed(Translator& translator, Variable& variable);

/// `value` as a bool. Throws unless it has one element.
Value* as_condition(OpBuilder& b, Value* value);

/// An op whose regions are filled before its results are known.
Operation& begin_regions(OpBuilder& b, std::size_t count);
/// The real op, at the end of the block, with the regions of `unfinished`.
Operation& end_regions(OpBuilder& b, Operation& unfinished, std::string_view name,
                       ValueRange operands, ListRef<Type> types);
void end_with_yield(Block& block, ValueRange values);

/// `type` with every size dynamic.
Type without_sizes(Context& context, Type type);

/// The type of a value that is one of these two, either of which may be null. `declared` settles a
/// difference in rank.
Type merged_type(Context& context, const Value* first, const Value* second, Type declared);

/// Whether `value` is the number that `paddle.jit.to_static` gives to a Python name that is
/// unbound.
bool is_unbound_marker(const Value* value);

/// What stands for `value`, which may be null, where `type` is wanted. It is built, provisionally,
/// at the end of `block`.
Value* conform(Translator& translator, Block& block, Value* value, Type type);

}  // namespace pirkit::legacy
