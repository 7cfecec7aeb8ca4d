#include <array>

#include "convert/onnx/hooks.h"
#include "convert/onnx/hooks/logits.h"

namespace pirkit::onnx {
namespace {

Term sum_of_all(Term x) {
  return reduce_sum(x, axes_between(0, x.rank()));
}

Term mean_of_all(Term x) {
  return reduce_mean(x, axes_between(0, x.rank()));
}

/// The entries of `x` that `labels` name on `axis`, and 0 where a label is `ignored`.
Term labelled(Term x, Term labels, std::int64_t axis, std::int64_t ignored) {
  const Term is_ignored = labels == ignored;
  const Term picked =
      x.graph().op("GatherElements", {x, where(is_ignored, 0, labels)}, {{"axis", x.axis(axis)}});
  return where(is_ignored, 0, picked);
}

Results lower_softmax_cross_entropy(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["input"];
  const Term label = op["label"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Term shares = op.flag("use_softmax") ? softmax(bounded_logits(x, axis), axis) : x;
  if (op.flag("soft_label")) {
    return {shares, -reduce_sum(label * maximum(log(shares), -1e20), {axis}, true)};
  }
  const Term labels = cast(label.rank() < x.rank() ? unsqueeze(label, {axis}) : label, DType::I64);
  return {shares, labelled(-maximum(log(shares), -1e20), labels, axis, op.integer("ignore_index"))};
}

Results lower_negative_log_likelihood(Graph& g, const SourceOp& op) {
  const Term x = op["input"];
  const Term labels = op["label"];
  const std::int64_t ignored = op.integer("ignore_index");
  const Term is_ignored = labels == ignored;
  const Term weights = where(is_ignored, 0,
                             op.has("weight") ? gather(op["weight"], where(is_ignored, 0, labels))
                                              : g.constant(1, x.dtype()));
  const Term losses = -squeeze(labelled(x, unsqueeze(labels, {1}), 1, ignored), {1}) * weights;
  if (op.text("reduction") == "none") return {losses};
  const Term total = sum_of_all(weights);
  const Term sum = sum_of_all(losses);
  return {op.text("reduction") == "sum" ? sum : sum / where(total == 0, 1, total), total};
}

Results lower_binary_cross_entropy(Graph& /*g*/, const SourceOp& op) {
  const auto bounded_log = [](Term x) { return maximum(log(x), -100); };
  const Term x = op["input"];
  const Term label = op["label"];
  return {(label - 1) * bounded_log(1 - x) - label * bounded_log(x)};
}

Results lower_log_loss(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["input"];
  const Term label = op["label"];
  const double epsilon = op.real("epsilon");
  return {(label - 1) * log(1 - x + epsilon) - label * log(x + epsilon)};
}

Results lower_sigmoid_cross_entropy(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term label = op["label"];
  Term of_positive = apply("Softplus", -x);
  if (op.has("pos_weight")) of_positive = of_positive * op["pos_weight"];
  const Term is_counted = cast(label, DType::I64) != op.integer("ignore_index");
  const Term losses = where(is_counted, (1 - label) * x + of_positive, 0);
  if (!op.flag("normalize")) return {losses};
  return {losses / maximum(sum_of_all(cast(is_counted, x.dtype())), 1e-5)};
}

Results lower_huber_loss(Graph& /*g*/, const SourceOp& op) {
  const Term residual = op["label"] - op["input"];
  const Term size = abs(residual);
  const double delta = op.real("delta");
  return {where(size <= delta, residual * residual * 0.5, (size - delta / 2) * delta), residual};
}

Results lower_divergence(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term label = op["label"];
  const Term losses = op.flag("log_target") ? exp(label) * (label - x)
                                            : where(label <= 0, 0, label * (log(label) - x));
  const std::string& reduction = op.text("reduction");
  if (reduction == "none") return {losses};
  if (reduction == "mean") return {mean_of_all(losses)};
  if (reduction == "sum" || x.rank() == 0) return {sum_of_all(losses)};
  return {sum_of_all(losses) / maximum(dim(x, 0), 1)};
}

Results lower_identity_loss(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  if (op.integer("reduction") == 0) return {sum_of_all(x)};
  return {op.integer("reduction") == 1 ? mean_of_all(x) : x};
}

Results lower_label_smooth(Graph& /*g*/, const SourceOp& op) {
  const Term label = op["label"];
  const double epsilon = op.real("epsilon");
  const Term prior =
      op.has("prior_dist") ? flatten(op["prior_dist"]) : 1 / cast(dim(label, -1), label.dtype());
  return {label * (1 - epsilon) + prior * epsilon};
}

Results lower_accuracy(Graph& /*g*/, const SourceOp& op) {
  const Term guesses = op["indices"];
  const Term hits = reduce_max(cast(guesses == reshape(op["label"], {-1, 1}), DType::I32), {1});
  const Term correct = reduce_sum(hits, {0});
  const Term total = cast(dim(guesses, 0), DType::I32);
  return {cast(correct, DType::F32) / maximum(total, 1), correct, total};
}

}  // namespace

HookTable<Lowering> losses_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"softmax_cross_entropy", lower_softmax_cross_entropy},
      {"negative_log_likelihood", lower_negative_log_likelihood},
      {"binary_cross_entropy", lower_binary_cross_entropy},
      {"log_loss", lower_log_loss},
      {"sigmoid_cross_entropy", lower_sigmoid_cross_entropy},
      {"huber_loss", lower_huber_loss},
      {"divergence", lower_divergence},
      {"identity_loss", lower_identity_loss},
      {"label_smooth", lower_label_smooth},
      {"accuracy", lower_accuracy},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
