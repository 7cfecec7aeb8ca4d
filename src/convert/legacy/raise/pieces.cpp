#include "convert/legacy/raise/pieces.h"

#include "pirkit/ops/constants.h"

namespace pirkit::legacy {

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

}  // namespace pirkit::legacy
