// The ops that Paddle's passes and its fused layers put in the place of several. Those for oneDNN
// are in onednn.cpp.

#include <algorithm>

#include "decompose/forms.h"
#include "decompose/layers/activations.h"

namespace pirkit {
namespace {

Expr plus_if_given(Expr x, Expr bias) {
  return bias.exists() ? x + bias : x;
}

Expr normalized_last_axis(Expr x, Expr scale, Expr bias, Attribute epsilon) {
  return apply("layer_norm", {x, scale, bias},
               {{"epsilon", epsilon}, {"begin_norm_axis", x.rank() - 1}});
}

/// The dropout whose rate and mode these attributes hold.
Expr dropped_out(const OpView& op, Expr x, std::string_view rate, std::string_view mode) {
  if (op.real(rate) == 0) return x;
  return apply("dropout", x,
               {{"p", op.real(rate)}, {"is_test", op.flag("is_test")}, {"mode", op.attr(mode)}});
}

void require_one_device(const OpView& op) {
  if (op.integer("ring_id") != -1) refuse("it sums its result over several devices");
}

/// With the channels last, this op has them last in its filter too.
Exprs decompose_convolution_add_activation(const OpView& op) {
  const bool is_last = has_channels_last(op);
  const Expr filter = is_last ? transpose(op["filter"], {0, 3, 1, 2}) : op["filter"];
  const Expr channels = dim(filter, 1) * op.integer("groups") - dim(op["input"], is_last ? -1 : 1);
  if (channels.integer().value_or(0) != 0) refuse("its filter is not laid out as its input is");
  Expr y = op.remake_as("conv2d", {{"filter", filter}}).front();
  if (op.has("bias")) y = y + along_axis(op["bias"], is_last ? -1 : 1, y.rank());
  y = plus_if_given(y, op["residual_data"]);
  const std::string& activation = op.text("activation");
  y = activation == "leaky_relu" ? apply(activation, y, {{"negative_slope", op.real("fuse_alpha")}})
                                 : activate(activation, y);
  if (op.ints("split_channels").empty()) return {y};
  return {y, op.builder().list(split(y, is_last ? -1 : 1, op.ints("split_channels")))};
}

/// Queries, keys and values, each [batch, head, position, feature].
struct Heads {
  /// From [batch, position, 3, head, feature].
  explicit Heads(Expr joined)
      : queries(swap_axes(gather(joined, 0, 2), 1, 2)),
        keys(swap_axes(gather(joined, 1, 2), 1, 2)),
        values(swap_axes(gather(joined, 2, 2), 1, 2)) {}

  Expr weights(const Input& scale, Expr mask) const {
    return softmax(plus_if_given(matmul(queries * scale, swap_axes(keys, 2, 3)), mask), -1);
  }
  /// As [batch, position, head, feature].
  Expr attended(Expr weights) const { return swap_axes(matmul(weights, values), 1, 2); }

  Expr queries;
  Expr keys;
  Expr values;
};

/// `matrix` has a column for each feature of each head, of the queries, the keys and the values.
Heads project_to_heads(Expr x, Expr matrix, Expr bias, const Input& heads) {
  if (const std::optional<double> number = heads.number()) {
    const auto count = static_cast<std::int64_t>(*number);
    const std::int64_t columns = matrix.size(1);
    if (count < 1 || (columns != kDynamic && columns % (3 * count) != 0)) {
      fail_invalid("the weight cannot be divided among {} heads", count);
    }
  }
  const Expr joined = plus_if_given(matmul(x, matrix), bias.exists() ? flatten(bias) : bias);
  return Heads(reshape(joined, {0, 0, 3, heads, dim(matrix, 1) / 3 / heads}));
}

Exprs decompose_multihead_product(const OpView& op) {
  const Expr matrix = merge_axes(op["w"], 1, op["w"].rank());
  const Heads heads = project_to_heads(op["input"], matrix, op["bias"], op.integer("head_number"));
  return {merge_axes(heads.attended(heads.weights(op.real("alpha"), op["bias_qk"])), 2, 4)};
}

Exprs decompose_self_attention(const OpView& op) {
  const Heads heads(op["x"]);
  return {heads.attended(heads.weights(op.real("alpha"), {}))};
}

Exprs decompose_fused_attention(const OpView& op) {
  require_one_device(op);
  const Expr x = op["x"];
  const Expr weight = op["qkv_weight"];
  const bool normalizes_first = op.flag("pre_layer_norm");
  const Expr input =
      normalizes_first ? normalized_last_axis(x, op["ln_scale"], op["ln_bias"], op.attr("epsilon"))
                       : x;
  Heads heads = op.flag("transpose_qkv_wb")
                    ? project_to_heads(input, weight, op["qkv_bias"], op.integer("num_heads"))
                    : project_to_heads(input, swap_axes(merge_axes(weight, 0, 3), 0, 1),
                                       op["qkv_bias"], dim(weight, 1));
  Exprs results(op.def().results.size());
  if (op.has("cache_kv")) {
    heads.keys = concat({gather(op["cache_kv"], 0), heads.keys}, 2);
    heads.values = concat({gather(op["cache_kv"], 1), heads.values}, 2);
    results[*op.def().result_index("cache_kv_out")] = stack({heads.keys, heads.values}, 0);
  }
  const Expr scale = 1 / sqrt(cast(dim(heads.queries, 3), x.dtype()));
  const Expr weights = dropped_out(op, heads.weights(scale, op["src_mask"]), "attn_dropout_rate",
                                   "attn_dropout_implementation");
  Expr y = matmul(merge_axes(heads.attended(weights), 2, 4), op["out_linear_weight"]);
  y = dropped_out(op, plus_if_given(y, op["out_linear_bias"]), "dropout_rate",
                  "dropout_implementation");
  if (op.flag("add_residual")) y = x + y;
  if (!normalizes_first) {
    y = normalized_last_axis(y, op["ln_scale_2"], op["ln_bias_2"], op.attr("ln_epsilon"));
  }
  results.back() = y;
  return results;
}

Exprs decompose_fused_feedforward(const OpView& op) {
  require_one_device(op);
  const Expr x = op["x"];
  const bool normalizes_first = op.flag("pre_layer_norm");
  Expr y = normalizes_first
               ? normalized_last_axis(x, op["ln1_scale"], op["ln1_bias"], op.attr("ln1_epsilon"))
               : x;
  y = activate(op.text("act_method"),
               plus_if_given(matmul(y, op["linear1_weight"]), op["linear1_bias"]));
  y = dropped_out(op, y, "dropout1_prob", "dropout1_implementation");
  y = plus_if_given(matmul(y, op["linear2_weight"]), op["linear2_bias"]);
  y = dropped_out(op, y, "dropout2_prob", "dropout2_implementation");
  if (op.flag("add_residual")) y = x + y;
  if (normalizes_first) return {y};
  return {normalized_last_axis(y, op["ln2_scale"], op["ln2_bias"], op.attr("ln2_epsilon"))};
}

Exprs decompose_dropout_residual_norm(const OpView& op) {
  const Expr y =
      dropped_out(op, plus_if_given(op["x"], op["bias"]), "dropout_rate", "dropout_implementation");
  return {normalized_last_axis(y + op["residual"], op["ln_scale"], op["ln_bias"],
                               op.attr("ln_epsilon"))};
}

Exprs decompose_embeddings_and_norm(const OpView& op) {
  const Exprs tables = op.list("embs");
  const Exprs ids = op.list("ids");
  if (ids.empty() || ids.size() != tables.size()) fail_invalid("each list of ids needs a table");
  Expr sum = op.builder().constant(0, tables[0].dtype());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    sum = sum + gather(tables[i], ids[i].rank() == 3 ? squeeze(ids[i], {2}) : ids[i]);
  }
  return {normalized_last_axis(sum, op["scale"], op["bias"], op.attr("epsilon"))};
}

/// A gated activation multiplies the first half of the features, activated, by the second.
Exprs decompose_bias_and_activation(const OpView& op) {
  if (op.has("dequant_scales") || op.real("quant_scale") > 0) refuse("it is quantised");
  Expr x = plus_if_given(op["x"], op["bias"]);
  const std::string& method = op.text("act_method");
  if (method == "swiglu" || method == "geglu") {
    const Exprs halves = split_evenly(x, -1, 2);
    x = activate(method == "swiglu" ? "silu" : "gelu", halves[0]) * halves[1];
  } else {
    x = activate(method, x);
  }
  return {op.has("shift") && op.has("smooth") ? (x + op["shift"]) * op["smooth"] : x};
}

/// The list names the outer function first.
Exprs decompose_arithmetic_and_activation(const OpView& op) {
  const ArrayAttr& functions = op.attr("functor_list").as_array();
  if (functions.size() != 2) fail_invalid("functor_list must name two functions");
  const std::string& outer = functions[0].as_string();
  const std::string& inner = functions[1].as_string();
  const auto unary = [&](const std::string& name, Expr x) {
    if (name == "gelu") return apply(name, x, {{"approximate", true}});
    return name == "scale" ? x * op.real("scale") : activate(name, x);
  };
  const auto binary = [&](const std::string& name, Expr y) {
    const Expr x = op["x"];
    const std::int64_t axis = op.integer("axis");
    if (axis >= 0 && y.rank() < x.rank()) y = unsqueeze(y, axes_between(y.rank(), x.rank() - axis));
    if (name != "elementwise_add" && name != "elementwise_mul") refuse("it fuses {}", name);
    return name == "elementwise_add" ? x + y : x * y;
  };
  if (outer.starts_with("elementwise_")) {
    const Expr activated = unary(inner, op["y"]);
    return {binary(outer, activated), activated};
  }
  const Expr combined = binary(inner, op["y"]);
  return {unary(outer, combined), combined};
}

Exprs decompose_repeated_layers(const OpView& op) {
  const Exprs weights = op.list("w");
  const Exprs biases = op.list("bias");
  if (biases.size() < weights.size()) fail_invalid("each weight needs a bias");
  Expr y = op["x"];
  for (std::size_t i = 0; i < weights.size(); ++i) {
    y = apply("relu", matmul(y, weights[i]) + flatten(biases[i]));
  }
  return {Expr(), y};
}

Exprs decompose_transpose_flatten_concat(const OpView& op) {
  const std::int64_t axis = op.integer("flatten_axis");
  Exprs parts = op.list("x");
  for (Expr& part : parts) {
    part = transpose(part, op.ints("trans_axis"));
    part = merge_axes(merge_axes(part, axis, part.rank()), 0, axis);
  }
  return {concat(parts, op.integer("concat_axis"))};
}

/// The levels of a weight that `weight_quantize` has packed, as [inputs, outputs]. They are stored
/// without a sign, in the order in which the GPU's matrix units read them.
Expr unpacked_levels(Expr packed, std::int64_t bits, std::int64_t architecture) {
  if (packed.rank() != 2 || !is_static(packed.dims()))
    refuse("the sizes of its weight are unknown");
  const std::int64_t inputs = packed.size(1);
  const std::int64_t outputs = packed.size(0) * 8 / bits;
  const Expr bytes = (cast(packed, DType::I32) + 256) % 256;
  const Expr levels = bits == 8 ? bytes - 128 : stack({bytes % 16, bytes / 16}, -1) - 8;
  const std::int64_t tile = 16 / bits;
  if (inputs % 64 != 0 || outputs % (2 * tile) != 0) refuse("its weight does not fill whole tiles");
  if (architecture == 70) {
    return reshape(swap_axes(reshape(levels, {-1, 2, tile}), 1, 2), {inputs, outputs});
  }
  const Expr tiles = reshape(levels, {outputs / tile, inputs / 64, tile, 8 / tile, 8, tile});
  return reshape(transpose(tiles, {1, 3, 5, 4, 0, 2}), {inputs, outputs});
}

/// There is a scale for each output, or for each output and each group of inputs.
Exprs decompose_weight_only_linear(const OpView& op) {
  const std::string& dtype = op.text("weight_dtype");
  if (dtype != "int8" && dtype != "int4") refuse("its weights are {}", dtype);
  const Expr x = op["x"];
  const Expr levels = unpacked_levels(op["weight"], dtype == "int8" ? 8 : 4, op.integer("arch"));
  Expr scales = cast(op["weight_scale"], x.dtype());
  if (op.integer("group_size") > 0)
    scales = gather(scales, positions(levels, 0) / op.integer("group_size"));
  return {plus_if_given(matmul(x, cast(levels, x.dtype()) * scales), op["bias"])};
}

}  // namespace

RewriteTable fusions_decompositions() {
  return {
      {"convolution_add_activation", decompose_convolution_add_activation},
      {"multihead_product", decompose_multihead_product},
      {"self_attention", decompose_self_attention},
      {"fused_attention", decompose_fused_attention},
      {"fused_feedforward", decompose_fused_feedforward},
      {"dropout_residual_norm", decompose_dropout_residual_norm},
      {"embeddings_and_norm", decompose_embeddings_and_norm},
      {"bias_and_activation", decompose_bias_and_activation},
      {"arithmetic_and_activation", decompose_arithmetic_and_activation},
      {"repeated_layers", decompose_repeated_layers},
      {"transpose_flatten_concat", decompose_transpose_flatten_concat},
      {"weight_only_linear", decompose_weight_only_linear},
  };
}

}  // namespace pirkit
