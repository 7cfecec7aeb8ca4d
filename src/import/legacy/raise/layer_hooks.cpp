// Normalisation, embeddings, recurrent layers, interpolation and losses.

#include <algorithm>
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

/// The first version has a last dimension of 1 in its ids.
void lookup_table(LegacyOp& op) {
  op.set_input("Ids", op.builder().value("squeeze", {op.input("Ids")}, {{"axis", Ints{-1}}}));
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
  OpBuilder& b = op.builder();
  Value* x = op.input("X");
  if (x->rank() < 3) refuse("its input has rank {}", x->rank());
  const double scale = op.attr("scale").as_double();
  Value* factor = op.has_input("Scale") ? op.input("Scale") : nullptr;
  op.set_input("Scale", nullptr);
  op.give_attr("scale", std::vector<double>{});

  const bool has_size = op.has_input("SizeTensor") || op.has_input("OutSize");
  if (!has_size && !factor && scale > 0 && scale == std::floor(scale)) {
    op.give_attr("scale", std::vector<double>(x->dims().size() - 2, scale));
  } else if (!has_size && (factor || scale > 0)) {
    const std::int64_t first = op.attr("data_layout").as_string().ends_with('C') ? 1 : 2;
    Value* sizes =
        cast_to(b, sizes_of(b, x, axes_between(first, first + x->rank() - 2)), DType::F32);
    factor = factor ? cast_to(b, factor, DType::F32) : b.scalar(DType::F32, scale);
    op.give_operand("out_size", cast_to(b, b.value("multiply", {sizes, factor}), DType::I32));
  }
  op.apply();
}

/// Row by row; a `Y` of one row serves for all.
void cos_sim(LegacyOp& op) {
  OpBuilder& b = op.builder();
  const auto rows = [&](std::string_view slot) {
    return b.value("flatten", {op.input(slot)}, {{"start_axis", 1}, {"stop_axis", -1}});
  };
  const auto dot = [&](Value* left, Value* right) {
    return b.value("sum", {b.value("multiply", {left, right})},
                   {{"axis", Ints{1}}, {"keepdim", true}});
  };
  Value* x = rows("X");
  Value* y = rows("Y");
  Value* x_norm = b.value("sqrt", {dot(x, x)});
  Value* y_norm = b.value("sqrt", {dot(y, y)});
  op.set_output("XNorm", x_norm);
  op.set_output("YNorm", y_norm);
  op.set_output("Out", b.value("divide", {dot(x, y), b.value("multiply", {x_norm, y_norm})}));
}

/// `log(1 + exp(x))`, with no shortcut for a large `x`.
Value* soft_plus(OpBuilder& b, Value* x) {
  return b.value("log1p", {b.value("exp", {x})});
}

void rank_loss(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* lead = b.value("subtract", {op.input("Left"), op.input("Right")});
  op.set_output("Out", b.value("subtract", {soft_plus(b, lead),
                                            b.value("multiply", {op.input("Label"), lead})}));
}

/// The mean, over the other classes, of the loss for ranking one of them above the label.
void bpr_loss(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* x = op.input("X");
  Value* right = b.value("take_along_axis", {x, op.input("Label")}, {{"axis", x->rank() - 1}});
  Value* losses = soft_plus(b, b.value("subtract", {x, right}));
  Value* total = b.value("sum", {losses}, {{"axis", Ints{-1}}, {"keepdim", true}});
  Value* of_others = b.value("scale", {total}, {{"bias", -std::numbers::ln2}});
  Value* classes = cast_to(b, sizes_of(b, x, {x->rank() - 1}), x->dtype());
  op.set_output("Y", b.value("divide", {of_others, b.value("scale", {classes}, {{"bias", -1}})}));
}

/// In Paddle 2, `pos_weight` multiplies just the term `log(1 + exp(-|x|))`. That term is the loss
/// of
/// `-|x|` for the label 0.
void weighted_logistic_loss(LegacyOp& op) {
  if (!op.has_input("pos_weight") || !op.predates(3, 0)) return void(op.apply());
  if (op.rule().legacy->forward) refuse("with pos_weight, Paddle 2's gradient is not the loss's");
  OpBuilder& b = op.builder();
  Value* surplus = b.value("scale", {op.input("pos_weight")}, {{"bias", -1}});
  op.set_input("pos_weight", nullptr);
  Value* unweighted = op.apply().result();

  Value* x = op.input("X");
  Value* label = op.input("Label");
  Value* is_ignored = b.value("equal", {label, b.scalar(label->dtype(), op.attr("ignore_index"))});
  op.set_input("Label", b.value("multiply", {label, cast_to(b, is_ignored, label->dtype())}));
  op.set_input("X", b.value("scale", {b.value("abs", {x})}, {{"scale", -1}}));
  Value* term = b.value("multiply", {op.apply().result(), surplus});
  op.set_output("Out", b.value("add", {unweighted, term}));
}

}  // namespace

HookTable<Raiser> layer_hooks() {
  return {
      {"batch_norm", batch_norm},
      {"bpr_loss", bpr_loss},
      {"cos_sim", cos_sim},
      {"first_interpolation", first_interpolation},
      {"lookup_table", lookup_table},
      {"rank_loss", rank_loss},
      {"rnn", rnn},
      {"weighted_logistic_loss", weighted_logistic_loss},
  };
}

}  // namespace pirkit::legacy
