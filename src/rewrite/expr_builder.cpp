#include "pirkit/rewrite/expr_builder.h"

#include <algorithm>

#include "ops/bad_edit.h"
#include "ops/fold/evaluation.h"
#include "ops/shape/local_shapes.h"
#include "ops/shape/types.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"
#include "pirkit/rewrite/op_view.h"
#include "support/format.h"
#include "support/overloaded.h"
#include "support/text.h"

namespace pirkit {
namespace {

// How many elements one builder may fold in all: a fixed number, plus some for each element of the
// program's weights. Small tensors are free, since rewrites need sizes and axes as constants.
constexpr std::int64_t kFoldableElements = std::int64_t{1} << 24;
constexpr std::int64_t kFoldsPerWeight = 16;

// How many more bytes than its operands a computed constant may take, as a weight or as a literal.
constexpr std::size_t kWeightGrowth = std::size_t{1} << 18;
constexpr std::size_t kLiteralBytes = std::size_t{1} << 14;

std::int64_t folding_budget(const Program& program) {
  std::int64_t budget = kFoldableElements;
  for (const auto& [name, weight] : program.weights()) {
    budget += kFoldsPerWeight * weight.size();
  }
  return budget;
}

bool is_data(const OpDef& def, std::size_t index) {
  return index < def.operands.size() && !def.operands[index].mutable_type &&
         def.operands[index].name != "condition";
}

}  // namespace

ExprBuilder::ExprBuilder(Operation& op, Capabilities capabilities)
    : ExprBuilder(*op.block(), capabilities) {
  set_insertion_before(op);
}

ExprBuilder::ExprBuilder(Block& block, Capabilities capabilities)
    : ops_(block),
      capabilities_(capabilities),
      foldable_elements_(capabilities.has_constant_weights ? folding_budget(block.program())
                                                           : kFoldableElements) {}

void ExprBuilder::set_insertion_before(Operation& op) {
  ops_.set_insertion_before(op);
  dims_.clear();
}

void ExprBuilder::set_insertion_after(Operation& op) {
  ops_.set_insertion_after(op);
  dims_.clear();
}

Exprs ExprBuilder::wrap(ValueRange values) {
  Exprs exprs;
  exprs.reserve(values.size());
  for (Value* value : values) {
    exprs.push_back(wrap(value));
  }
  return exprs;
}

// Ops.

std::vector<Value*> ExprBuilder::operands_for(const OpDef& def, ListRef<Input> inputs) {
  std::vector<Input> data;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (is_data(def, i)) data.push_back(inputs[i]);
  }
  const bool promotes = def.has_trait("elementwise");
  Exprs operands;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    if (input.expr() && !(promotes && input.exists() && is_data(def, i))) {
      operands.push_back(*input.expr());
    } else if (promotes || input.is_real_literal()) {
      operands.push_back(constant(input, common_dtype(data)));
    } else {
      operands.push_back(index(input));
    }
  }
  return values_of(operands);
}

Exprs ExprBuilder::results(std::string_view name, ListRef<Input> inputs,
                           ListRef<Setting> settings) {
  const OpDef* def = OpRegistry::of(context()).find(qualified_name(name));
  if (!def) fail_invalid("op {} has no record", quote(name));
  Operation& made = ops_.op(def->name, operands_for(*def, inputs), settings, {Type()});
  const std::vector<ValueShape> shapes = building_an_op([&] { return local_result_shapes(made); });
  for (Value* result : made.results()) {
    result->set_type(to_type(context(), shapes[result->index()], {}));
  }
  const std::optional<Tensor> tensor = evaluate(made, shapes.front());
  if (!tensor) return wrap(made.results());

  // A folded weight goes by the name of the weight that it came from.
  const Expr folded = constant(*tensor);
  if (defined_by(made.operand(0), "builtin.parameter")) {
    folded.value()->set_name(made.operand(0)->name());
  }
  made.erase();
  return {folded};
}

Expr ExprBuilder::op(std::string_view name, ListRef<Input> inputs, ListRef<Setting> settings) {
  return results(name, inputs, settings).front();
}

std::optional<Tensor> ExprBuilder::evaluate(const Operation& op, const ValueShape& shape) {
  const bool gives_one_tensor = op.num_results() == 1 && op.result()->type().is<TensorType>();
  if (op.num_operands() == 0 || !gives_one_tensor || !is_pure(op)) return std::nullopt;
  if (!capabilities_.has_final_sizes) return std::nullopt;
  if (std::optional<Tensor> known = shape.constant()) return known;
  const std::optional<std::int64_t> count = element_count(op.result()->dims());
  // Runtimes that plan with static shapes fail on nodes that compute nothing.
  if (count == 0 && capabilities_.has_constant_weights && has_literal_form(shape.dtype))
    return Tensor::from_ints(shape.dtype, op.result()->dims(), {});
  Evaluator* kernel = fold_rule(context(), *definition(op)).evaluate;
  if (!count || !kernel) return std::nullopt;

  std::vector<Tensors> operands(op.num_operands());
  std::vector<const Tensors*> pointers;
  std::size_t room = capabilities_.has_constant_weights ? kWeightGrowth : kLiteralBytes;
  std::int64_t work = *count;
  for (Value* operand : op.operands()) {
    const std::vector<Value*> alone = {operand};
    for (Value* part : combined_values(operand).value_or(alone)) {
      const std::optional<Tensor> tensor = wrap(part).constant();
      if (!tensor) return std::nullopt;
      if (defined_by(part, "builtin.parameter")) room += tensor->byte_size();
      work = std::max(work, std::min(tensor->size(), kMostFoldedElements));
      operands[pointers.size()].push_back(*tensor);
    }
    pointers.push_back(&operands[pointers.size()]);
  }
  if (*count * size_of(shape.dtype) > room) return std::nullopt;
  if (work > kFollowedElements) {
    foldable_elements_ -= work;
    if (foldable_elements_ < 0) return std::nullopt;
  }
  try {
    const Tensors tensors = kernel({op, pointers, shape.dtype, op.result()->dims(), 1});
    if (tensors.size() != 1 || tensors[0].dtype() != shape.dtype) return std::nullopt;
    return tensors[0].reshaped(op.result()->dims());
  } catch (const Error& error) {
    rethrow_if_internal(error);
    return std::nullopt;  // The op stays, and does at run time whatever the runtime does.
  }
}

// Constants.

Expr ExprBuilder::constant(const Tensor& tensor) {
  if (tensor.size() <= kFollowedElements || !capabilities_.has_constant_weights) {
    return wrap(ops_.constant(tensor));
  }
  return wrap(add_weight(ops_.program(), tensor));
}

Expr ExprBuilder::constant(const Input& value, DType dtype) {
  if (is_complex(dtype) && value.number()) return wrap(ops_.scalar(dtype, *value.number()));
  const Overloaded make = {
      [&](Expr expr) { return cast(expr, dtype); },
      [&](std::int64_t number) { return constant(Tensor::from_ints(dtype, {}, {number})); },
      [&](double number) { return constant(Tensor::from_doubles(dtype, {}, {number})); },
      [&](const Ints& list) {
        return constant(Tensor::from_ints(dtype, {std::ssize(list)}, list));
      },
      [&](const std::vector<double>& list) {
        return constant(Tensor::from_doubles(dtype, {std::ssize(list)}, list));
      },
  };
  return std::visit(make, value.data());
}

Expr ExprBuilder::index(const Input& value) {
  const double number = value.number().value_or(0);
  if (index_dtype() == DType::I32 && std::abs(number) > kEnd) {
    refuse("a size of {} does not fit in 32 bits", number);
  }
  return constant(value, index_dtype());
}

/// The numbers of `list`, each of rank 0. Nothing if a computed vector would have to be split.
std::optional<Exprs> ExprBuilder::listed_numbers(const IntList& list) {
  Exprs numbers;
  for (const Input& piece : list.pieces()) {
    const Expr x = piece.expr() ? *piece.expr() : index(piece);
    const std::optional<OpView> stacking = producer(x, {"stack"});
    if (stacking || !x.has_rank()) {
      const std::optional<Exprs> more = listed_numbers(parts(stacking ? (*stacking)["x"] : x));
      if (!more) return std::nullopt;
      numbers.insert(numbers.end(), more->begin(), more->end());
    } else if (element_count(x.dims()) == 1) {
      numbers.push_back(to_index(to_scalar(x)));
    } else if (x.constant() && x.constant()->size() <= kFollowedElements) {
      for (const std::int64_t number : x.ints().value_or(Ints{})) {
        numbers.push_back(index(number));
      }
    } else {
      return std::nullopt;
    }
  }
  return numbers;
}

Expr ExprBuilder::ints(const IntList& list) {
  const std::vector<Input>& pieces = list.pieces();
  if (pieces.size() == 1 && (!pieces[0].expr() || pieces[0].expr()->has_rank())) {
    const Expr whole = index(pieces[0]);
    if (whole.rank() == 1) return whole;
  }
  if (const std::optional<Exprs> numbers = listed_numbers(list)) {
    return numbers->empty() ? index(Ints{}) : stack(*numbers, 0);
  }
  Exprs vectors;
  for (const Input& piece : pieces) {
    const bool is_list = piece.expr() && !piece.expr()->has_rank();
    const Expr vector = is_list ? ints(parts(*piece.expr())) : flatten(index(piece));
    if (vector.size(0) != 0) vectors.push_back(vector);
  }
  return concat(vectors, 0);
}

/// Prefers a list of scalars to a vector, since Paddle 2 exports that and its readers expect it.
Expr ExprBuilder::int_array(const IntList& list) {
  const std::optional<Exprs> numbers = listed_numbers(list);
  if (!numbers) return ints(list);
  Ints constants;
  for (const Expr number : *numbers) {
    const std::optional<std::int64_t> known = number.integer();
    if (!known) return this->list(*numbers);
    constants.push_back(*known);
  }
  return wrap(ops_.int_array(constants));
}

Expr ExprBuilder::full(const IntList& sizes, const Input& fill, DType dtype) {
  const Expr value = to_scalar(constant(fill, dtype));
  const Expr shape = int_array(sizes);
  const std::optional<Ints> dims = shape.ints();
  if (!value.real()) return expand(value, sizes);
  if (!dims) return op("full_with_tensor", {value, shape}, {{"dtype", dtype}});
  if (!is_static(*dims)) fail_invalid("no tensor has the shape {}", shape_to_string(*dims));
  return wrap(ops_.full(dtype, *dims, is_float(dtype) ? Literal(*value.real()) : *value.integer()));
}

Expr ExprBuilder::range(const Input& start, const Input& end, const Input& step) {
  const bool has_expr = start.expr() || end.expr() || step.expr();
  const DType dtype = has_expr ? common_dtype({start, end, step}) : index_dtype();
  const auto bound = [&](const Input& given) { return to_scalar(constant(given, dtype)); };
  return op("arange", {bound(start), bound(end), bound(step)}, {{"dtype", dtype}});
}

Expr ExprBuilder::dim(Expr x, std::int64_t axis) {
  if (x.size(axis) != kDynamic) return index(x.size(axis));
  Expr& shape = dims_[{x.value(), -1}];
  if (!shape.exists()) shape = op(index_dtype() == DType::I32 ? "shape" : "shape64", {x});
  Expr& size = dims_[{x.value(), x.axis(axis)}];
  if (!size.exists()) size = gather(shape, x.axis(axis));
  return size;
}

Expr ExprBuilder::list(const Exprs& tensors) {
  return wrap(ops_.combine(values_of(tensors)));
}

Exprs ExprBuilder::parts(Expr list) {
  return wrap(ops_.split(list.value()));
}

}  // namespace pirkit
