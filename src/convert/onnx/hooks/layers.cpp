// Matrix products, embeddings and attention.

#include <array>

#include "convert/onnx/hooks/extremes.h"

namespace pirkit::onnx {
namespace {

Term product(Term x, Term y, bool transposes_x, bool transposes_y) {
  if (!transposes_x && !transposes_y) return matmul(x, y);
  const bool are_matrices = x.rank() == 2 && y.rank() == 2 && is_float(x.dtype());
  if (are_matrices) {
    return x.graph().op("Gemm", {x, y}, {{"transA", transposes_x}, {"transB", transposes_y}});
  }
  // ONNX Runtime fuses a Transpose into a product with a vector, and then ignores it.
  if ((transposes_x && x.rank() > 1 && y.rank() == 1) ||
      (transposes_y && y.rank() > 1 && x.rank() == 1))
    return matmul(y, x);
  return matmul(transposes_x && x.rank() > 1 ? swap_axes(x, -1, -2) : x,
                transposes_y && y.rank() > 1 ? swap_axes(y, -1, -2) : y);
}

/// The axes of `x` from `first` on, times a matrix.
Term product_of_rest(Term x, std::int64_t first, Term matrix) {
  if (first < 1 || first >= x.rank())
    fail_invalid("rank {} cannot be cut after {} axes", x.rank(), first);
  if (first == x.rank() - 1) return matmul(x, matrix);
  return matmul(reshape(x, {Ints(first, 0), dim(matrix, 0)}), matrix);
}

Term activated(Term x, const std::string& activation) {
  if (activation.empty() || activation == "none") return x;
  if (activation != "relu") refuse("its activation is not relu");
  return apply("Relu", x);
}

Results lower_matrix_product(Graph& /*g*/, const SourceOp& op) {
  const Term y = product(op["x"], op["y"], op.flag("transpose_x"), op.flag("transpose_y"));
  return {op.has("alpha") ? y * op.real("alpha") : y};
}

Results lower_flattened_product(Graph& /*g*/, const SourceOp& op) {
  const Term y = op["y"];
  const std::int64_t x_axes = op.integer("x_num_col_dims");
  const std::int64_t y_axes = y.axis(op.integer("y_num_col_dims"));
  const Term rows = product_of_rest(op["x"], x_axes, apply("Flatten", y, {{"axis", y_axes}}));
  return {y_axes == y.rank() - 1 ? rows : reshape(rows, {Ints(x_axes, 0), shape_of(y, y_axes)})};
}

Results lower_fully_connected(Graph& /*g*/, const SourceOp& op) {
  if (op.flag("padding_weights")) refuse("its weights are padded");
  const Term y = product_of_rest(op["input"], op.integer("in_num_col_dims"), op["w"]);
  return {activated(op.has("bias") ? y + flatten(op["bias"]) : y, op.text("activation_type"))};
}

Results lower_product_with_epilogue(Graph& /*g*/, const SourceOp& op) {
  const Term y = product(op["x"], op["y"], op.flag("trans_x"), op.flag("trans_y"));
  return {activated(y + op["bias"], op.text("activation"))};
}

Results lower_bilinear_form(Graph& /*g*/, const SourceOp& op) {
  const Term halves = matmul(op["x"], op["weight"]);  // [out, batch, y's features]
  const Term y = transpose(reduce_sum(halves * op["y"], {2}), {1, 0});
  return {op.has("bias") ? y + op["bias"] : y};
}

Term embed(Term table, Term ids, std::int64_t padding_id) {
  const Term rows = gather(table, ids);
  return padding_id == -1 ? rows : where(unsqueeze(ids == padding_id, {-1}), 0, rows);
}

Results lower_embedding(Graph& /*g*/, const SourceOp& op) {
  return {embed(op["weight"], op["x"], op.integer("padding_idx"))};
}

Results lower_lookup_table(Graph& /*g*/, const SourceOp& op) {
  return {embed(op["w"], squeeze(op["ids"], {-1}), op.integer("padding_idx"))};
}

/// The sines or cosines, named by `wave`, that turn each feature: [position, feature], or with
/// position ids [batch, position, feature].
Term rotary_table(Graph& g, const SourceOp& op, std::string_view wave, Term length, Term features) {
  const Term positions = op.has("position_ids") ? op["position_ids"] : g.range(0, length);
  if (op.has("sin") && op.has("cos")) return gather(reshape(op[wave], {-1, features}), positions);
  const auto real = [](Term number) { return cast(number, DType::F32); };
  const Term exponents = real(g.range(0, features) / 2 * 2) / real(features);
  const Term angles = unsqueeze(real(positions), {-1}) / pow(op.real("rotary_emb_base"), exponents);
  return apply(wave == "sin" ? "Sin" : "Cos", angles);
}

/// Each pair of features turned by a right angle. Pairs are neighbours, or else half a head apart.
Term quarter_turn(Term x, bool pairs_neighbours) {
  const Term half = dim(x, -1) / 2;
  if (!pairs_neighbours) return concat({-narrow(x, -1, half, kEnd), narrow(x, -1, 0, half)}, -1);
  const Term pairs = stack({-narrow(x, -1, 1, kEnd, 2), narrow(x, -1, 0, kEnd, 2)}, -1);
  return reshape(pairs, {0, 0, 0, dim(x, -1)});
}

/// On [batch, position, head, feature], or with the first two swapped.
Results lower_rotary_embedding(Graph& g, const SourceOp& op) {
  const Term queries = op["q"];
  if (queries.rank() != 4) fail_invalid("the queries must have rank 4");
  const std::int64_t time = op.flag("time_major") ? 0 : 1;
  const auto table = [&](std::string_view wave) {
    const Term rows = rotary_table(g, op, wave, dim(queries, time), dim(queries, -1));
    const Term placed = unsqueeze(rows, rows.rank() == 2 ? Ints{0, 2} : Ints{2});
    return cast(swap_axes(placed, 1, time), queries.dtype());
  };
  const Term sines = table("sin");
  const Term cosines = table("cos");
  const auto turned = [&](Term x) {
    if (!x.exists()) return x;
    return x * cosines + quarter_turn(x, op.flag("use_neox_rotary_style")) * sines;
  };
  return {turned(queries), turned(op["k"]), turned(op["v"])};
}

/// The first two columns count how often an item was shown and clicked.
Results lower_click_features(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term rest = narrow(x, 1, 2, kEnd);
  if (!op.flag("use_cvm")) return {rest};
  const Term shows = log(narrow(x, 1, 0, 1) + 1);
  return {concat({shows, log(narrow(x, 1, 1, 2) + 1) - shows, rest}, 1)};
}

/// Hides from each query the keys after its own. The last query sees them all.
Term hide_future(Term scores) {
  Graph& g = scores.graph();
  const Term keys = dim(scores, -1);
  const Term last_seen = g.range(keys - dim(scores, -2), keys);
  return where(g.range(0, keys) > unsqueeze(last_seen, {1}), -kInfinity, scores);
}

Results lower_causal_softmax(Graph& /*g*/, const SourceOp& op) {
  return {softmax(hide_future(op["X"]), -1)};
}

Results lower_masked_softmax(Graph& /*g*/, const SourceOp& op) {
  return {softmax(op["x"] + op["mask"], -1)};
}

/// On [batch, position, head, feature]. Several query heads may share a head of keys and values.
Results lower_attention(Graph& g, const SourceOp& op) {
  if (!op.flag("is_test") && op.real("dropout") != 0) refuse("it drops weights at random");
  const Term queries = swap_axes(op["q"], 1, 2);
  const auto by_query_head = [&](Term x) {
    x = swap_axes(x, 1, 2);
    const Term sharers = dim(queries, 1) / dim(x, 1);
    return sharers.integer() == 1 ? x : gather(x, g.range(0, dim(queries, 1)) / sharers, 1);
  };
  Term scores = matmul(queries, swap_axes(by_query_head(op["k"]), 2, 3)) /
                sqrt(cast(dim(queries, 3), queries.dtype()));
  if (op.has("attn_mask")) scores = scores + op["attn_mask"];
  if (op.flag("causal")) scores = hide_future(scores);
  return {swap_axes(matmul(softmax(scores, -1), by_query_head(op["v"])), 1, 2)};
}

}  // namespace

HookTable<Lowering> layers_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"matrix_product", lower_matrix_product},
      {"flattened_product", lower_flattened_product},
      {"fully_connected", lower_fully_connected},
      {"product_with_epilogue", lower_product_with_epilogue},
      {"bilinear_form", lower_bilinear_form},
      {"embedding", lower_embedding},
      {"lookup_table", lower_lookup_table},
      {"rotary_embedding", lower_rotary_embedding},
      {"click_features", lower_click_features},
      {"causal_softmax", lower_causal_softmax},
      {"masked_softmax", lower_masked_softmax},
      {"attention", lower_attention},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
