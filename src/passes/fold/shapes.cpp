#include <algorithm>
#include <string>
#include <unordered_map>

#include "ops/control_flow.h"
#include "ops/storage.h"
#include "passes/fold/constant_maker.h"
#include "passes/fold/reshapes.h"

namespace pirkit {
namespace {

/// Floats are left to `fold_constants`, which rounds them as Paddle does.
bool holds_followed_integers(const ValueShape* shape) {
  return shape && !shape->contents.empty() && has_literal_form(shape->dtype) &&
         !is_float(shape->dtype);
}

Replacement use_known_contents(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  if (op.num_operands() == 0 || !op.has_uses()) return {};
  std::vector<std::optional<Tensor>> tensors;
  for (const Value* result : op.results()) {
    const ValueShape* shape = shapes.tensor(result);
    std::optional<Tensor> tensor =
        holds_followed_integers(shape) ? shape->constant() : std::nullopt;
    if (!tensor && result->has_uses()) return {};
    tensors.push_back(std::move(tensor));
  }
  Replacement constants(op.num_results());
  for (const Value* result : op.results()) {
    if (result->has_uses())
      constants[result->index()] = rewriter.constant(*tensors[result->index()]);
  }
  return constants;
}

Replacement fix_reshape_target(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  if (is_literal(op.operand(1))) return {};
  const std::optional<Ints> target = constant_target(op, *op.operand(0), shapes);
  if (!target) return {};
  return {build_reshape(rewriter, op, op.operand(0), *target)};
}

Replacement fix_expand_target(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  const ValueShape* from = shapes.tensor(op.operand(0));
  const ValueShape* to = shapes.tensor(op.result());
  if (!from || !to || from->rank() > to->rank()) return {};
  if (op.is("pd_op.expand") && is_literal(op.operand(1))) return {};
  // In the target, -1 keeps a size.
  const Ints target = to_sizes(to->dims);
  const std::int64_t added = to->rank() - from->rank();
  for (std::int64_t i = 0; i < to->rank(); ++i) {
    if (target[i] > 0) continue;
    if (target[i] == 0 || i < added || from->dims[i - added] != to->dims[i]) return {};
  }
  const Type type = op.result()->type();
  return {rewriter.op("expand", {op.operand(0)}, {{"shape", target}}, {type}).result()};
}

/// An op that fills a static shape with a constant is a `full`, however large it is.
Replacement fill_with_constant(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  const ValueShape* shape = shapes.tensor(op.result());
  if (!shape || !has_literal_form(shape->dtype)) return {};
  const Ints dims = to_sizes(shape->dims);
  const Value* fill = op.operand(op.is("pd_op.full_like") ? 1 : 0);
  const std::optional<Tensor> element = is_static(dims) ? single_constant(fill) : std::nullopt;
  if (!element) return {};
  return {build_filled(rewriter, *element, shape->dtype, dims)};
}

/// Finds the tensors that hold the same dynamic sizes, such as the shapes of an activation's
/// operand and result, and keeps the first.
class SizeSharing {
 public:
  SizeSharing(Program& program, const KnownShapes& shapes) : storage_(program), shapes_(shapes) {}

  void visit(const Block& block) {
    const std::size_t outer_count = visible_keys_.size();
    for (const Operation& op : block) {
      for_each_block(op, [this](const Block& inner) { visit(inner); });
      std::ranges::for_each(op.results(), [this](Value* result) { share(*result); });
    }
    for (; visible_keys_.size() > outer_count; visible_keys_.pop_back()) {
      visible_.erase(visible_keys_.back());
    }
  }

 private:
  void share(Value& value) {
    const ValueShape* shape = shapes_.tensor(&value);
    if (!holds_followed_integers(shape) || value.defining_op()->num_operands() == 0) return;
    if (!std::ranges::all_of(shape->contents, is_known) || storage_.is_mutable(value)) return;
    const auto [first, is_new] = visible_.emplace(to_string(*shape), &value);
    if (is_new) {
      visible_keys_.push_back(first->first);
    } else if (shapes_.of(*first->second).contents == shape->contents) {
      value.replace_all_uses_with(first->second);
    }
  }

  static bool is_known(const Element& element) {
    const Dim* dim = std::get_if<Dim>(&element);
    return dim && dim->is_known();
  }

  SharedStorage storage_;
  const KnownShapes& shapes_;
  std::unordered_map<std::string, Value*> visible_;  // By the spelling of what they hold.
  std::vector<std::string> visible_keys_;
};

}  // namespace

void fold_known_integers(Program& program, KnownShapes& shapes) {
  apply_patterns(program, shapes, {{"", use_known_contents}});
}

void fold_shapes_with(Program& program, KnownShapes& shapes) {
  apply_patterns(program, shapes,
                 {{"", use_known_contents},
                  {"reshape", fix_reshape_target},
                  {"expand", fix_expand_target},
                  {"expand_as", fix_expand_target},
                  {"full_like", fill_with_constant},
                  {"full_with_tensor", fill_with_constant}});
  SizeSharing(program, shapes).visit(program.body());
}

}  // namespace pirkit
