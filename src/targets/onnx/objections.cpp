#include "targets/onnx/objections.h"

#include <algorithm>

#include "pirkit/ops/constants.h"

namespace pirkit::onnx {
namespace {

bool is_constant(const Value* value) {
  return !value || constant_tensor(value);
}

bool computes_with_constants(const Operation& node) {
  if (node.dialect() != "onnx" && !node.is("pd_op.fetch")) return false;
  const auto is_constant_mask = [](const Value* value) {
    return value && is_constant(value) && value->dtype() == DType::Bool;
  };
  return std::ranges::all_of(node.operands(), is_constant) ||
         std::ranges::any_of(node.operands(), is_constant_mask);
}

/// Around a recurrent layer the batch comes second, and converters know that.
bool is_time_major(const Value& value, const Legalizer& legalizer) {
  const auto is_recurrent = [&](const Operation& op) {
    return legalizer.origin_of(op).is("pd_op.rnn");
  };
  return is_recurrent(*value.defining_op()) ||
         std::ranges::all_of(value.uses(),
                             [&](const Use& use) { return is_recurrent(use.user()); });
}

}  // namespace

std::string find_objection(const Profile& profile, const Operation& node,
                           const Legalizer& legalizer) {
  if (profile.quirks.needs_every_input_read && node.is("pd_op.data") && !node.has_uses())
    return strformat("{} takes no input that nothing reads", profile.runtime);
  if (profile.quirks.computes_no_constants && computes_with_constants(node))
    return strformat("{} does not compute with these constants", profile.runtime);
  for (const Value* result : node.results()) {
    if (!result->has_uses() || !result->type().is<TensorType>()) continue;
    const bool fits = result->rank() >= profile.least_rank && result->rank() <= profile.most_rank;
    if (!fits && !is_constant(result))
      return strformat("{} computes no tensor of rank {}", profile.runtime, result->rank());
    if (profile.quirks.has_no_batch_axis && !is_constant(result) && result->dims().front() != 1 &&
        !is_time_major(*result, legalizer))
      return strformat("{} needs a first size of 1, not {}", profile.runtime,
                       to_string(result->type()));
  }
  return {};
}

}  // namespace pirkit::onnx
