// Matrix products, embeddings and attention.

#include <cmath>

#include "decompose/families.h"
#include "decompose/layers/activations.h"

namespace pirkit {
namespace {

/// The axes of `x` from `first` on, times a matrix.
Expr product_of_rest(Expr x, std::int64_t first, Expr matrix) {
  if (first < 1 || first >= x.rank())
    fail_invalid("rank {} cannot be cut after {} axes", x.rank(), first);
  if (first == x.rank() - 1) return matmul(x, matrix);
  return matmul(merge_axes(x, first, x.rank()), matrix);
}

Exprs decompose_flattened_product(const OpView& op) {
  const Expr y = op["y"];
  const std::int64_t x_axes = op.integer("x_num_col_dims");
  const std::int64_t y_axes = y.axis(op.integer("y_num_col_dims"));
  const Expr rows =
      product_of_rest(op["x"], x_axes, merge_axes(merge_axes(y, y_axes, y.rank()), 0, y_axes));
  return {y_axes == y.rank() - 1 ? rows : reshape(rows, {Ints(x_axes, 0), shape_of(y, y_axes)})};
}

/// The GELU that cuBLAS applies to a product is the approximate one.
Expr cublas_epilogue(std::string_view activation, Expr x) {
  return activation == "gelu" ? apply("gelu", x, {{"approximate", true}}) : activate(activation, x);
}

Exprs decompose_fully_connected(const OpView& op) {
  if (op.flag("padding_weights")) refuse("its weights are padded");
  const std::string& activation = op.text("activation_type");
  if (op.is("fc") && !activation.empty() && activation != "relu")
    refuse("its activation is not relu");
  const Expr y = product_of_rest(op["input"], op.integer("in_num_col_dims"), op["w"]);
  return {cublas_epilogue(activation, op.has("bias") ? y + flatten(op["bias"]) : y)};
}

Exprs decompose_product_with_epilogue(const OpView& op) {
  const Expr y = op.remake_as("matmul", {{"transpose_x", op.attr("trans_x")},
                                         {"transpose_y", op.attr("trans_y")}})
                     .front();
  return {cublas_epilogue(op.text("activation"), y + op["bias"])};
}

/// The sines or cosines, named by `wave`, that turn each feature: [position, feature], or with
/// position ids [batch, position, feature].
Expr rotary_table(ExprBuilder& b, const OpView& op, std::string_view wave, Expr length,
                  Expr features) {
  const Expr positions = op.has("position_ids") ? op["position_ids"] : b.range(0, length);
  if (op.has("sin") && op.has("cos")) return gather(reshape(op[wave], {-1, features}), positions);
  const auto real = [](Expr number) { return cast(number, DType::F32); };
  const Expr exponents = real(b.range(0, features) / 2 * 2) / real(features);
  const Expr angles = unsqueeze(real(positions), {-1}) / pow(op.real("rotary_emb_base"), exponents);
  return apply(wave == "sin" ? "sin" : "cos", angles);
}

/// Each pair of features turned by a right angle. Pairs are neighbours, or else half a head apart.
Expr quarter_turn(Expr x, bool pairs_neighbours) {
  const Expr half = dim(x, -1) / 2;
  if (!pairs_neighbours) return concat({-narrow(x, -1, half, kEnd), narrow(x, -1, 0, half)}, -1);
  const Expr pairs = stack({-narrow(x, -1, 1, kEnd, 2), narrow(x, -1, 0, kEnd, 2)}, -1);
  return reshape(pairs, {0, 0, 0, dim(x, -1)});
}

/// On [batch, position, head, feature], or with the first two swapped.
Exprs decompose_rotary_embedding(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr queries = op["q"];
  if (queries.rank() != 4) fail_invalid("the queries must have rank 4");
  const std::int64_t time = op.flag("time_major") ? 0 : 1;
  const auto table = [&](std::string_view wave) {
    const Expr rows = rotary_table(b, op, wave, dim(queries, time), dim(queries, -1));
    const Expr placed = unsqueeze(rows, rows.rank() == 2 ? Ints{0, 2} : Ints{2});
    return cast(swap_axes(placed, 1, time), queries.dtype());
  };
  const Expr sines = table("sin");
  const Expr cosines = table("cos");
  const auto turned = [&](Expr x) {
    if (!x.exists()) return x;
    return x * cosines + quarter_turn(x, op.flag("use_neox_rotary_style")) * sines;
  };
  return {turned(queries), turned(op["k"]), turned(op["v"])};
}

/// Hides from each query the keys after its own. The last query sees them all.
Expr hide_future(Expr scores) {
  ExprBuilder& b = scores.builder();
  const Expr keys = dim(scores, -1);
  const Expr last_seen = b.range(keys - dim(scores, -2), keys);
  return where(b.range(0, keys) > unsqueeze(last_seen, {1}), -kInfinity, scores);
}

Exprs decompose_causal_softmax(const OpView& op) {
  return {softmax(hide_future(op["X"]), -1)};
}

/// On [batch, position, head, feature]. Several query heads may share a head of keys and values.
Exprs decompose_attention(const OpView& op) {
  ExprBuilder& b = op.builder();
  if (!op.flag("is_test") && op.real("dropout") != 0) refuse("it drops weights at random");
  const Expr queries = swap_axes(op["q"], 1, 2);
  const auto by_query_head = [&](Expr x) {
    x = swap_axes(x, 1, 2);
    const Expr sharers = dim(queries, 1) / dim(x, 1);
    return sharers.integer() == 1 ? x : gather(x, b.range(0, dim(queries, 1)) / sharers, 1);
  };
  Expr scores = matmul(queries, swap_axes(by_query_head(op["k"]), 2, 3)) /
                sqrt(cast(dim(queries, 3), queries.dtype()));
  if (op.has("attn_mask")) scores = scores + op["attn_mask"];
  if (op.flag("causal")) scores = hide_future(scores);
  return {swap_axes(matmul(softmax(scores, -1), by_query_head(op["v"])), 1, 2)};
}

/// Adds sines to the first half of the features and cosines to the second. Their wavelengths rise
/// geometrically, from 2 pi to 10000 times that.
Exprs decompose_position_encoding(const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() != 3) refuse("its positions count within LoD sequences");
  const auto steps_to = [&](Expr count) { return cast(op.builder().range(0, count), x.dtype()); };
  const Expr half = floor_div(dim(x, 2), 2);
  const Expr last = maximum(half - 1, 1);
  // `last + 1 - half` is 0 unless there is only one wavelength. Paddle then takes the longest.
  const Expr exponents =
      (steps_to(half) + cast(last + 1 - half, x.dtype())) / cast(last, x.dtype());
  const Expr angles = unsqueeze(steps_to(dim(x, 1)), {1}) * exp(exponents * -std::log(10000.0));
  const Expr waves = concat({apply("sin", angles), apply("cos", angles)}, 1);
  return {x * op.real("alpha") + waves * op.real("beta")};
}

}  // namespace

RewriteTable layers_decompositions() {
  return {
      {"flattened_product", decompose_flattened_product},
      {"fully_connected", decompose_fully_connected},
      {"product_with_epilogue", decompose_product_with_epilogue},
      {"rotary_embedding", decompose_rotary_embedding},
      {"causal_softmax", decompose_causal_softmax},
      {"attention", decompose_attention},
      {"position_encoding", decompose_position_encoding},
  };
}

}  // namespace pirkit
