#include <array>

#include "convert/onnx/hooks.h"
#include "convert/onnx/hooks/logits.h"

namespace pirkit::onnx {
namespace {

/// From here on, softplus(x) rounds to x.
bool is_beyond_rounding(double threshold, DType dtype) {
  return threshold >= (dtype == DType::F64 ? 37 : 17);
}

Term softplus(Term x, double threshold) {
  const Term smooth = apply("Softplus", x);
  return is_beyond_rounding(threshold, x.dtype()) ? smooth : where(x > threshold, x, smooth);
}

/// Uniform in [low, high).
Term noise_like(Term x, double low = 0, double high = 1) {
  return apply("RandomUniformLike", x, {{"low", low}, {"high", high}});
}

Results lower_softplus(Graph& /*g*/, const SourceOp& op) {
  const double beta = op.real("beta");
  return {softplus(op["x"] * beta, op.real("threshold")) / beta};
}

Results lower_soft_relu(Graph& /*g*/, const SourceOp& op) {
  const double limit = op.real("threshold");
  return {apply("Softplus", clip(op["x"], -limit, limit))};
}

Results lower_mish(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  if (is_beyond_rounding(op.real("lambda"), x.dtype())) return {apply("Mish", x)};
  return {x * apply("Tanh", softplus(x, op.real("lambda")))};
}

Results lower_gelu(Graph& /*g*/, const SourceOp& op) {
  return {apply("Gelu", op["x"], {{"approximate", op.flag("approximate") ? "tanh" : "none"}})};
}

Results lower_parametric_relu(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term alpha = op["alpha"];
  const std::string& mode = op.text("mode");
  if (mode == "element") return {g.op("PRelu", {x, reshape(alpha, shape_of(x, 1))})};
  if (mode != "channel")
    return {g.op("PRelu", {x, x.rank() == 0 ? to_scalar(alpha) : flatten(alpha)})};
  const bool is_last = op.text("data_format").ends_with('C');
  return {g.op("PRelu", {x, along_axis(alpha, is_last ? -1 : 1, x.rank())})};
}

Results lower_random_relu(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const double lower = op.real("lower");
  const double upper = op.real("upper");
  if (op.flag("is_test")) return {apply("LeakyRelu", x, {{"alpha", (lower + upper) / 2}})};
  const Term slopes = where(x < 0, noise_like(x, lower, upper), 1);
  return {x * slopes, slopes};
}

Results lower_maxout(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const std::int64_t groups = op.integer("groups");
  const Term grouped =
      reshape(x, {shape_of(x, 0, axis), dim(x, axis) / groups, groups, shape_of(x, axis + 1)});
  return {reduce_max(grouped, {axis + 1})};
}

Results lower_swiglu(Graph& /*g*/, const SourceOp& op) {
  const Terms halves = op.has("y") ? Terms{op["x"], op["y"]} : split_evenly(op["x"], -1, 2);
  return {halves[0] * apply("Sigmoid", halves[0]) * halves[1]};
}

Results lower_softmax(Graph& /*g*/, const SourceOp& op) {
  return {softmax(op["x"], op.integer("axis"))};
}

Results lower_log_softmax(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t axis = op.integer("axis");
  if (x.rank() == 0) return {full_like(x, 0)};
  return {log_softmax(bounded_logits(x, axis), axis)};
}

Results lower_gumbel_softmax(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term gumbel = -log(-log(noise_like(x, 1e-5)));
  const Term logits = move_axis((x + gumbel) / op.real("temperature"), op.integer("axis"), -1);
  const Term choice =
      op.flag("hard") ? apply("Hardmax", logits, {{"axis", -1}}) : softmax(logits, -1);
  return {move_axis(choice, -1, op.integer("axis"))};
}

Results lower_dropout(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term rate = op.scalar("p", x.dtype());
  const bool upscales = op.text("mode") == "upscale_in_train";
  if (op.flag("is_test")) return {upscales ? x : x * (1 - rate)};
  const Term is_kept = noise_like(x) >= rate;
  return {where(is_kept, upscales ? x / (1 - rate) : x, 0), cast(is_kept, DType::U8)};
}

}  // namespace

HookTable<Lowering> activations_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"softplus", lower_softplus},
      {"soft_relu", lower_soft_relu},
      {"mish", lower_mish},
      {"gelu", lower_gelu},
      {"parametric_relu", lower_parametric_relu},
      {"random_relu", lower_random_relu},
      {"maxout", lower_maxout},
      {"swiglu", lower_swiglu},
      {"softmax", lower_softmax},
      {"log_softmax", lower_log_softmax},
      {"gumbel_softmax", lower_gumbel_softmax},
      {"dropout", lower_dropout},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
