
#include "decompose/families.h"

namespace pirkit {
namespace {

Expr sum_of_all(Expr x) {
  return reduce_sum(x, axes_between(0, x.rank()));
}

/// The entries of `x` that `labels` name on `axis`, and 0 where a label is `ignored`.
Expr labelled(Expr x, Expr labels, std::int64_t axis, std::int64_t ignored) {
  const Expr is_ignored = labels == ignored;
  const Expr picked = take_along(x, where(is_ignored, 0, labels), axis);
  return where(is_ignored, 0, picked);
}

Exprs decompose_softmax_cross_entropy(const OpView& op) {
  const Expr x = op["input"];
  const Expr label = op["label"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Expr shares = op.flag("use_softmax") ? exp(apply("log_softmax", x, {{"axis", axis}})) : x;
  if (op.flag("soft_label")) {
    return {shares, -reduce_sum(label * maximum(log(shares), -1e20), {axis}, true)};
  }
  const Expr labels = to_index(label.rank() < x.rank() ? unsqueeze(label, {axis}) : label);
  return {shares, labelled(-maximum(log(shares), -1e20), labels, axis, op.integer("ignore_index"))};
}

Exprs decompose_negative_log_likelihood(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["input"];
  const Expr labels = op["label"];
  const std::int64_t ignored = op.integer("ignore_index");
  const Expr is_ignored = labels == ignored;
  const Expr weights = where(is_ignored, 0,
                             op.has("weight") ? gather(op["weight"], where(is_ignored, 0, labels))
                                              : b.constant(1, x.dtype()));
  const Expr losses = -squeeze(labelled(x, unsqueeze(labels, {1}), 1, ignored), {1}) * weights;
  if (op.text("reduction") == "none") return {losses};
  const Expr total = sum_of_all(weights);
  const Expr sum = sum_of_all(losses);
  return {op.text("reduction") == "sum" ? sum : sum / where(total == 0, 1, total), total};
}

Exprs decompose_divergence(const OpView& op) {
  const Expr x = op["x"];
  const Expr label = op["label"];
  const Expr losses = op.flag("log_target") ? exp(label) * (label - x)
                                            : where(label <= 0, 0, label * (log(label) - x));
  const std::string& reduction = op.text("reduction");
  if (reduction == "none") return {losses};
  if (reduction == "mean") return {reduce_mean(losses, axes_or_all(losses, {}))};
  if (reduction == "sum" || x.rank() == 0) return {sum_of_all(losses)};
  return {sum_of_all(losses) / maximum(dim(x, 0), 1)};
}

}  // namespace

RewriteTable losses_decompositions() {
  return {
      {"softmax_cross_entropy", decompose_softmax_cross_entropy},
      {"negative_log_likelihood", decompose_negative_log_likelihood},
      {"divergence", decompose_divergence},
  };
}

}  // namespace pirkit
