#include "passes/fold/known_shapes.h"

#include <algorithm>

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"

namespace pirkit {
namespace {

/// For some sizes Paddle declares only an upper bound or a guess. Without a shape rule, the
/// declared sizes of an op cannot be checked.
bool may_be_misdeclared(const Operation& op) {
  const OpDef* def = op.dialect() == "pd_op" && op.num_regions() == 0 ? definition(op) : nullptr;
  return def && !def->find_clause("shape");
}

}  // namespace

bool must_have_declared_rank(const Value& value) {
  const UseRange uses = value.uses();
  return std::any_of(uses.begin(), UseRange::end(), [&](const Use& use) {
    return use.user().block() == value.block() && has_trait(use.user(), "needs_exact_rank");
  });
}

KnownShapes::KnownShapes(const Program& program, RunsIn runtime)
    : analysis_(program),
      runtime_(runtime),
      first_new_id_(program.value_id_limit()),
      is_doubtful_(program.op_id_limit()) {
  walk(program, [this](const Operation& op) {
    if (has_varying_rank(op) || may_be_misdeclared(op)) doubt_all_after(op);
  });
}

/// A `squeeze` without axes drops whichever dynamic sizes turn out to be 1. Paddle also keeps an
/// axis that is named and turns out not to be 1.
bool KnownShapes::has_varying_rank(const Operation& op) const {
  if (!op.is("pd_op.squeeze")) return false;
  const Ints before = to_sizes(analysis_.of(*op.operand(0)).dims);
  const std::optional<Dims> axes = analysis_.of(*op.operand(1)).integers();
  if (axes && axes->empty()) return !is_static(before);
  const Ints after = to_sizes(analysis_.of(*op.result()).dims);
  return !must_have_declared_rank(*op.result()) &&
         std::ranges::count(before, kDynamic) != std::ranges::count(after, kDynamic);
}

void KnownShapes::doubt_all_after(const Operation& first) {
  std::vector<const Operation*> pending = {&first};
  while (!pending.empty()) {
    const Operation& op = *pending.back();
    pending.pop_back();
    if (is_doubtful_[op.id()]) continue;
    is_doubtful_[op.id()] = true;
    const auto doubt_users = [&](ValueRange values) {
      for (const Value* value : values) {
        for (const Use& use : value->uses()) {
          pending.push_back(&use.user());
        }
      }
    };
    doubt_users(op.results());
    for_each_block(op, [&](const Block& block) { doubt_users(block.arguments()); });
    if (op.is("cf.yield")) pending.push_back(op.parent_op());
  }
}

const ValueShape& KnownShapes::of(const Value& value) const {
  static const ValueShape kNothing;
  const Value& known = original(value);
  const Operation* op = known.defining_op() ? known.defining_op() : known.block()->parent_op();
  const bool is_doubtful = op && op->id() < is_doubtful_.size() && is_doubtful_[op->id()];
  return is_doubtful ? kNothing : analysis_.of(known);
}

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
