// Normalisation, embeddings, recurrent layers, interpolation and losses.

#include <cmath>
#include <numbers>

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

void batch_norm(LegacyOp& op) {
  const bool is_test = op.attr("is_test").as_bool() && !op.attr("trainable_statistics").as_bool();
  if (!is_test && !op.attr("use_global_stats").as_bool())
    return void(op.apply("pd_op.batch_norm_"));
  // The running statistics stay as they are, and so need no writing back.
  if (op.has_input("MomentumTensor")) op.set_input("MomentumTensor", nullptr);
  op.apply();
  op.set_output("MeanOut", nullptr);
  op.set_output("VarianceOut", nullptr);
}

/// In inference the forward op gives no mask, and this one reads none.
void dropout_grad(LegacyOp& op) {
  if (op.attr("is_test").as_bool()) op.give_operand("mask", op.builder().full(DType::U8, {0}, 0));
  op.apply();
}

/// The first version has a last dimension of 1 in its ids.
void lookup_table(LegacyOp& op) {
  op.set_input("Ids", squeeze(op["Ids"], {-1}).value());
  op.apply();
}

/// The state of the dropout generator is an input in PIR. It starts empty.
void rnn(LegacyOp& op) {
  op.give_operand("dropout_state_in", op.builder().full(DType::U8, {0}, 0));
  op.apply();
}

/// The first interpolation ops use a scale only to find the output's size, and then go by the ratio
/// of the sizes. Their successors go by the scale itself, which is the same if it is whole.
void first_interpolation(LegacyOp& op) {
  const Expr x = op["X"];
  if (x.rank() < 3) refuse("its input has rank {}", x.rank());
  const double scale = op.real("scale");
  const Expr factor = op.has_input("Scale") ? cast(op["Scale"], DType::F32) : Expr();
  op.set_input("Scale", nullptr);
  op.give_attr("scale", std::vector<double>{});
  const bool has_size = op.has_input("SizeTensor") || op.has_input("OutSize");
  if (!has_size && !factor.exists() && scale > 0 && scale == std::floor(scale)) {
    op.give_attr("scale", std::vector<double>(x.rank() - 2, scale));
  } else if (!has_size && (factor.exists() || scale > 0)) {
    const std::int64_t first = op.attr("data_layout").as_string().ends_with('C') ? 1 : 2;
    const Expr sizes = cast(sizes_along(x, axes_between(first, first + x.rank() - 2)), DType::F32);
    op.give_operand("out_size",
                    cast(factor.exists() ? sizes * factor : sizes * scale, DType::I32).value());
  }
  op.apply();
}

/// Row by row; a `Y` of one row serves for all.
void cos_sim(LegacyOp& op) {
  const auto dot = [](Expr left, Expr right) { return reduce_sum(left * right, {1}, true); };
  const Expr x = merge_axes(op["X"], 1, op["X"].rank());
  const Expr y = merge_axes(op["Y"], 1, op["Y"].rank());
  const Expr x_norm = sqrt(dot(x, x));
  const Expr y_norm = sqrt(dot(y, y));
  op.set_output("XNorm", x_norm);
  op.set_output("YNorm", y_norm);
  op.set_output("Out", dot(x, y) / (x_norm * y_norm));
}

void rank_loss(LegacyOp& op) {
  const Expr lead = op["Left"] - op["Right"];
  op.set_output("Out", apply("log1p", exp(lead)) - op["Label"] * lead);
}

/// The mean, over the other classes, of the loss for ranking one of them above the label.
void bpr_loss(LegacyOp& op) {
  const Expr x = op["X"];
  const Expr losses = apply("log1p", exp(x - take_along(x, op["Label"], -1)));
  const Expr classes = cast(sizes_along(x, {x.rank() - 1}), x.dtype());
  op.set_output("Y", (reduce_sum(losses, {-1}, true) - std::numbers::ln2) / (classes - 1));
}

/// In Paddle 2, `pos_weight` multiplies just the term `log(1 + exp(-|x|))`. That term is the loss
/// of `-|x|` for the label 0.
void weighted_logistic_loss(LegacyOp& op) {
  if (!op.has_input("pos_weight") || !op.predates(3, 0)) return void(op.apply());
  if (op.rule().legacy->forward) refuse("with pos_weight, Paddle 2's gradient is not the loss's");
  const Expr surplus = op["pos_weight"] - 1;
  op.set_input("pos_weight", nullptr);
  const Expr unweighted = op.wrap(op.apply().result());
  const Expr label = op["Label"];
  op.set_input("Label", (label * (label == op.real("ignore_index"))).value());
  op.set_input("X", (-abs(op["X"])).value());
  op.set_output("Out", unweighted + op.wrap(op.apply().result()) * surplus);
}

}  // namespace

HookTable<Raiser> layer_hooks() {
  return {
      {"batch_norm", batch_norm},
      {"bpr_loss", bpr_loss},
      {"cos_sim", cos_sim},
      {"dropout_grad", dropout_grad},
      {"first_interpolation", first_interpolation},
      {"lookup_table", lookup_table},
      {"rank_loss", rank_loss},
      {"rnn", rnn},
      {"weighted_logistic_loss", weighted_logistic_loss},
  };
}

}  // namespace pirkit::legacy
