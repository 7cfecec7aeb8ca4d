#include "convert/legacy/raise/pieces.h"

#include "pirkit/ops/constants.h"

namespace pirkit::legacy {

Value* cast_to(OpBuilder& b, Value* value, DType dtype) {
  return value->dtype() == dtype ? value : b.value("cast", {value}, {{"dtype", dtype}});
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

Ints axes_between(std::int64_t first, std::int64_t last) {
  Ints axes;
  for (std::int64_t axis = first; axis < last; ++axis) {
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace pirkit::legacy
