#include "passes/fold/reshapes.h"

#include <algorithm>

namespace pirkit {
namespace {

// The entries of a target that are not sizes.
constexpr std::int64_t kCopied = 0;
constexpr std::int64_t kInferred = -1;

/// Where the target of `op` has its -1, if it is a `reshape` that is known to have one.
std::optional<std::size_t> inferred_axis(const Operation& op, const KnownShapes& shapes) {
  if (!op.is("pd_op.reshape")) return std::nullopt;
  const Dims target = shapes.of(*op.operand(1)).integers().value_or(Dims());
  const auto found = std::ranges::find(target, Dim(kInferred));
  if (found == target.end()) return std::nullopt;
  return found - target.begin();
}

bool may_be_zero(const Dim& dim) {
  return !surely_at_most(1, dim);
}

/// Whether each of the `copied` sizes is 0 whenever a tensor of these dimensions is empty.
bool copies_survive_emptiness(const Dims& copied, const Dims& dims) {
  return std::ranges::all_of(dims, [&](const Dim& dim) {
    return !may_be_zero(dim) || std::ranges::count(copied, dim) == std::ssize(copied);
  });
}

}  // namespace

std::optional<Ints> constant_target(const Operation& op, const Value& source,
                                    const KnownShapes& shapes) {
  const ValueShape* from = shapes.tensor(&source);
  const ValueShape* to = shapes.tensor(op.result());
  if (!from || !to) return std::nullopt;

  Ints target = to_sizes(to->dims);
  if (std::ranges::count(target, 0) > 0) return std::nullopt;
  // One unknown size can be inferred even if the tensor is empty.
  if (std::ranges::count(target, kDynamic) <= 1) return target;

  Dims copied;
  for (std::size_t i = 0; i < std::min(target.size(), from->dims.size()); ++i) {
    if (target[i] != kDynamic || from->dims[i] != to->dims[i]) continue;
    target[i] = kCopied;
    copied.push_back(to->dims[i]);
  }
  if (shapes.runtime() == RunsIn::Paddle && !copies_survive_emptiness(copied, from->dims)) {
    return std::nullopt;
  }
  const auto unknown = std::ranges::count(target, kInferred);
  if (unknown == 0) return target;
  // A -1 cannot be inferred if a copied size is 0. That is no loss if `op` has its -1 on the same
  // axis, since it fails on such an input too.
  const std::optional<std::size_t> inferred = inferred_axis(op, shapes);
  const bool inferred_before =
      inferred && *inferred < target.size() && target[*inferred] == kInferred;
  if (unknown == 1 && (inferred_before || std::ranges::none_of(copied, may_be_zero))) return target;
  return std::nullopt;
}

Value* build_reshape(Rewriter& rewriter, const Operation& op, Value* source, const Ints& target) {
  return rewriter.op("reshape", {source}, {{"shape", target}}, {op.result()->type()}).result();
}

}  // namespace pirkit
