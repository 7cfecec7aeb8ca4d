#include "import/legacy/raise/pieces.h"

#include "pirkit/ops/constants.h"

namespace pirkit::legacy {

Value* cast_to(OpBuilder& b, Value* x, DType dtype) {
  return x->dtype() == dtype ? x : b.value("cast", {x}, {{"dtype", dtype}});
}

Value* sizes_of(OpBuilder& b, Value* value, const Ints& axes) {
  return b.value("gather", {b.value("shape64", {value}), b.int_array(axes)});
}

Value* as_int_vector(OpBuilder& b, Value* list) {
  if (const std::optional<Ints> values = constant_ints(list)) return b.int_array(*values);
  std::vector<Value*> parts = list->type().is<VectorType>() ? b.split(list) : std::vector{list};
  for (Value*& part : parts) {
    if (part->rank() != 1) part = b.value("reshape", {part}, {{"shape", Ints{-1}}});
    part = cast_to(b, part, DType::I64);
  }
  return parts.size() == 1 ? parts[0] : b.value("concat", {b.combine(parts)}, {{"axis", 0}});
}

Value* with_lod_of(OpBuilder& b, Value* x, Value* source) {
  return b.value("lod_reset", {x, source}, {{"target_lod", Ints{0}}});
}

Value* lengths_of(OpBuilder& b, Value* x) {
  Value* shape = b.combine({sizes_of(b, x, {0}), b.int_array({1})});
  Value* ones =
      b.value("full_with_tensor", {b.full(DType::F64, {1}, 1), shape}, {{"dtype", DType::F64}});
  Value* sums =
      b.value("sequence_pool", {with_lod_of(b, ones, x)}, {{"pooltype", "SUM"}, {"is_test", true}});
  return cast_to(b, b.value("reshape", {sums}, {{"shape", Ints{-1}}}), DType::I64);
}

Value* with_lengths(OpBuilder& b, Value* x, Value* lengths) {
  Value* parts = b.combine({b.int_array({0}), b.value("cumsum", {lengths}, {{"axis", 0}})});
  return with_lod_of(b, x, cast_to(b, b.value("concat", {parts}, {{"axis", 0}}), DType::I32));
}

}  // namespace pirkit::legacy
