#include "passes/fold/known_shapes.h"

namespace pirkit {

const ValueShape* KnownShapes::tensor(const Value* value) const {
  if (!value || !value->type().is<TensorType>()) return nullptr;
  const ValueShape& shape = of(*value);
  return shape.kind == ValueShape::Kind::Tensor ? &shape : nullptr;
}

void KnownShapes::note_replacement(const Value& old, const Value& replacement) {
  if (replacement.id() >= first_new_id_) originals_.emplace(&replacement, &original(old));
}

const Value& KnownShapes::original(const Value& value) const {
  if (value.id() < first_new_id_) return value;
  const auto found = originals_.find(&value);
  return found == originals_.end() ? value : *found->second;
}

void apply_patterns(Program& program, KnownShapes& shapes, ListRef<ShapePattern> patterns) {
  std::vector<RewritePattern> bound;
  for (const ShapePattern& pattern : patterns) {
    const auto rewrite = [&shapes, &pattern](Rewriter& rewriter, Operation& op) {
      Replacement replacement = pattern.rewrite(rewriter, op, shapes);
      for (std::size_t i = 0; i < replacement.size(); ++i) {
        if (replacement[i]) shapes.note_replacement(*op.result(i), *replacement[i]);
      }
      return replacement;
    };
    bound.push_back({std::string(pattern.op_name), rewrite});
  }
  apply_patterns(program, bound);
}

}  // namespace pirkit
