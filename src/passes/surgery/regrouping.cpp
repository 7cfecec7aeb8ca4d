#include "passes/surgery/regrouping.h"

#include <span>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// The sizes of a reshape's operand and result.
struct Regrouping {
  Regrouping(const Operation& op, const ShapeAnalysis& analysis)
      : from(analysis.of(*op.operand(0)).dims), to(analysis.of(*op.result()).dims) {}

  const Dims& from;
  const Dims& to;
};

Dim leading_product(const Dims& dims, std::size_t count) {
  return product(std::span(dims).first(count));
}

/// Whether the first `count` axes of the result were whole axes of the operand, and no longer are.
/// Sizes that the model computes are taken to be right unless they are sure to be wrong.
bool loses_boundary(const Regrouping& before, const Regrouping& after, std::size_t count,
                    bool is_baked) {
  bool had_boundary = false;
  for (std::size_t axes = 1; axes <= before.from.size(); ++axes) {
    if (leading_product(before.from, axes) != leading_product(before.to, count)) continue;
    const Dim from = leading_product(after.from, axes);
    const Dim to = leading_product(after.to, count);
    if (from == to || (!is_baked && !surely_differ(from, to))) return false;
    had_boundary = true;
  }
  return had_boundary;
}

}  // namespace

void check_reshapes_keep_their_axes(const Program& program, const ShapeAnalysis& before,
                                    const ShapeAnalysis& after) {
  walk(program, [&](const Operation& op) {
    if (functional_name(op) != "pd_op.reshape") return;
    const Regrouping old(op, before);
    const Regrouping now(op, after);
    if (old.from.size() != now.from.size() || old.to.size() != now.to.size()) return;
    const bool is_baked = constant_ints(op.operand(1)).has_value();
    for (std::size_t count = 1; count < old.to.size(); ++count) {
      if (!loses_boundary(old, now, count, is_baked)) continue;
      throw Error(
          ErrorKind::Invalid,
          strformat("it was made to turn {} into {}, and would turn {} into {}; export the "
                    "model again at the new size",
                    to_string(old.from), to_string(old.to), to_string(now.from), to_string(now.to)),
          describe(op));
    }
  });
}

}  // namespace pirkit
