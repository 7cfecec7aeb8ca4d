// Elementwise ops, activations, reductions and matrix products.

#include <algorithm>

#include "decompose/math/linear_algebra.h"
#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// How the operand of lower rank had to change for NumPy's broadcasting to put it at `axis`.
struct Alignment {
  std::string_view slot;
  Ints axes;                ///< At its end; empty if it stays as it is.
  bool gains_axes = false;  ///< Else it loses them: Paddle 1.x overlooked trailing ones.
};

Value* reshape_by(OpBuilder& b, Value* value, const Ints& axes, bool gains_axes) {
  return b.value(gains_axes ? "unsqueeze" : "squeeze", {value}, {{"axis", axes}});
}

Alignment align(LegacyOp& op) {
  std::int64_t axis = op.attr("axis").as_int();
  if (axis == -1) return {};
  op.set_attr("axis", -1);
  const std::int64_t x_rank = op.input("X")->rank();
  const std::int64_t y_rank = op.input("Y")->rank();
  const auto [low, high] = std::minmax(x_rank, y_rank);
  if (low == 0) return {};
  if (axis < 0) axis += high - low + 1;
  if (axis < 0 || axis >= high) refuse("axis {} is outside rank {}", axis, high);

  const std::int64_t rank = high - axis;
  if (rank == low) return {};
  const Alignment alignment{x_rank < y_rank ? "X" : "Y",
                            axes_between(std::min(low, rank), std::max(low, rank)), rank > low};
  Value* value = op.input(alignment.slot);
  op.set_input(alignment.slot,
               reshape_by(op.builder(), value, alignment.axes, alignment.gains_axes));
  return alignment;
}

void align_at_axis(LegacyOp& op) {
  align(op);
  op.apply();
}

void align_gradient_at_axis(LegacyOp& op) {
  // Early releases broadcast only `Y`, and so leave out `X` where they need only its shape.
  if (!op.has_input("X")) op.set_input("X", op.input("Out@GRAD"));
  const Alignment alignment = align(op);
  op.apply();
  if (alignment.axes.empty()) return;
  const std::string_view slot = alignment.slot == "X" ? "X@GRAD" : "Y@GRAD";
  if (Value* gradient = op.output(slot)) {
    gradient->set_type(op.input(alignment.slot)->type());
    op.set_output(slot, reshape_by(op.builder(), gradient, alignment.axes, !alignment.gains_axes));
  }
}

/// PIR wants the first gradient's `dout`, which is `dx * y`.
void divide_double_grad(LegacyOp& op) {
  if (op.attr("axis").as_int() != -1 || op.input("DX")->dims() != op.input("Out")->dims()) {
    refuse("its dividend is broadcast");
  }
  op.give_operand("grad_out", op.builder().value("multiply", {op.input("DX"), op.input("Y")}));
  op.apply();
}

void reduce(LegacyOp& op) {
  if (op.attr("reduce_all").as_bool()) {
    op.set_attr("dim", Ints{});
    if (!op.rule().def->find_attribute("reduce_all")) op.set_attr("reduce_all", false);
  }
  // Of the reductions, Paddle 2.6 gives only a sum in another dtype.
  if (!op.rule().def->find_attribute("dtype")) op.set_attr("out_dtype", -1);
  op.apply();
}

/// The first `isinf`, `isnan` and `isfinite` give one answer for the whole tensor.
void any_element(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* each = b.value(op.desc().type, {op.input("X")});
  Value* answer = b.value(op.rule().def->name, {each});
  op.set_output("Out", b.value("reshape", {answer}, {{"shape", Ints{1}}}));
}

void pow(LegacyOp& op) {
  if (!op.has_input("FactorTensor")) return void(op.apply());
  op.set_attr("factor", 1);
  op.set_output("Out",
                pirkit::pow(op["X"], cast(reshape(op["FactorTensor"], {}), op["X"].dtype())));
}

void round(LegacyOp& op) {
  op.apply(op.predates(3, 1) ? "" : "pd_op.round");
}

void hard_swish(LegacyOp& op) {
  if (op.meets_conditions()) return void(op.apply());
  const Expr gate = clip(op["X"] + op.real("offset"), 0, op.real("threshold"));
  op.set_output("Out", op["X"] * gate / op.real("scale"));
}

void relu6(LegacyOp& op) {
  if (op.meets_conditions()) return void(op.apply());
  op.set_output("Out", clip(op["X"], 0, op.real("threshold")));
}

void swish(LegacyOp& op) {
  if (op.meets_conditions()) return void(op.apply());
  op.set_output("Out", op["X"] * apply("sigmoid", op["X"] * op.real("beta")));
}

bool is_first_version(const LegacyOp& op) {
  return op.translator().version_of(*op.rule().legacy) == 0;
}

/// The first version is `max(x, alpha * x)`, which is the same up to an `alpha` of 1.
void leaky_relu(LegacyOp& op) {
  if (op.real("alpha") <= 1 || !is_first_version(op)) return void(op.apply());
  op.set_output("Out", maximum(op["X"], op["X"] * op.real("alpha")));
}

/// The first version is `x * ((x < -t) + (x > t))`, which counts some elements twice if `t < 0`.
void hard_shrink(LegacyOp& op) {
  if (op.real("threshold") >= 0 || !is_first_version(op)) return void(op.apply());
  const Expr x = op["X"];
  op.set_output("Out", apply("where", {abs(x) < -op.real("threshold"), x * 2, x}));
}

/// This op, unlike its successor, transposes a vector too.
void check_vectors_are_not_transposed(LegacyOp& op) {
  if ((op.input("X")->rank() == 1 && op.attr("transpose_X").as_bool()) ||
      (op.input("Y")->rank() == 1 && op.attr("transpose_Y").as_bool())) {
    refuse("it transposes a vector");
  }
}

void matmul(LegacyOp& op) {
  check_vectors_are_not_transposed(op);
  const double alpha = op.attr("alpha").as_double();
  op.set_attr("alpha", 1);
  op.set_output("Out", op.wrap(op.apply().result()) * alpha);
}

void matmul_grad(LegacyOp& op) {
  check_vectors_are_not_transposed(op);
  const double alpha = op.attr("alpha").as_double();
  op.set_attr("alpha", 1);
  op.set_input("Out@GRAD", (op["Out@GRAD"] * alpha).value());
  op.apply();
}

/// The leading dimensions of `X` are not merged, so the result keeps their sizes and its LoD.
void mul(LegacyOp& op) {
  const Expr x = op["X"];
  const Expr y = op["Y"];
  const std::int64_t x_split = op.attr("x_num_col_dims").as_int();
  const std::int64_t y_split = op.attr("y_num_col_dims").as_int();
  if (x_split < 1 || x_split >= x.rank() || y_split < 1 || y_split >= y.rank()) {
    refuse("it splits ranks {} and {} after {} and {}", x.rank(), y.rank(), x_split, y_split);
  }
  const Expr matrix = merge_axes(merge_axes(y, y_split, y.rank()), 0, y_split);
  const Expr product = pirkit::matmul(merge_axes(x, x_split, x.rank()), matrix);
  if (y.rank() - y_split == 1) return op.set_output("Out", product);
  const Expr columns = sizes_along(y, axes_between(y_split, y.rank()));
  op.set_output("Out", reshape(product, {Ints(x_split, 0), columns}));
}

/// Up to Paddle 3.0, the offset counts from the lower axis, whichever is named first.
void trace(LegacyOp& op) {
  const std::int64_t rank = op.input("Input")->rank();
  const std::int64_t first = normalize_axis(op.attr("axis1").as_int(), rank);
  const std::int64_t second = normalize_axis(op.attr("axis2").as_int(), rank);
  if (first > second && op.predates(3, 1)) {
    op.set_attr("axis1", second);
    op.set_attr("axis2", first);
  }
  op.apply();
}

/// Paddle 2 lines up the dimensions under each "..." from the right, and Paddle 3 wants equally
/// many under all of them.
void einsum(LegacyOp& op) {
  const std::string& equation = op.attr("equation").as_string();
  if (equation.find('.') != std::string::npos) {
    const std::vector<Value*> operands = op.inputs(op.rule().operands[0].slots.at(0)->name);
    op.set_attr("equation",
                with_every_axis_named(equation, op.translator().formulas().wrap(operands)));
  }
  op.apply();
}

}  // namespace

HookTable<Raiser> math_hooks() {
  return {
      {"align_at_axis", align_at_axis},
      {"align_gradient_at_axis", align_gradient_at_axis},
      {"any_element", any_element},
      {"divide_double_grad", divide_double_grad},
      {"einsum", einsum},
      {"hard_shrink", hard_shrink},
      {"hard_swish", hard_swish},
      {"leaky_relu", leaky_relu},
      {"matmul", matmul},
      {"matmul_grad", matmul_grad},
      {"mul", mul},
      {"pow", pow},
      {"reduce", reduce},
      {"relu6", relu6},
      {"round", round},
      {"swish", swish},
      {"trace", trace},
  };
}

}  // namespace pirkit::legacy
