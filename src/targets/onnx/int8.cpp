#include "targets/onnx/int8.h"

#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"
#include "targets/onnx/rules.h"

namespace pirkit::onnx {
namespace {

/// An integer kernel needs the range of its result. After the last activation, Paddle only records
/// that, with a pair of ops that change nothing.
void apply_observed_range(Operation& op) {
  if (!op.is("pd_op.quantize_linear") || !defined_by(op.operand(0), "pd_op.relu")) return;
  Operation* back = op.result()->sole_user();
  if (!back || !back->has_attr("only_observer")) return;
  for (Operation* each : {&op, back}) {
    each->set_attr("only_observer", op.context().attribute(false));
  }
}

}  // namespace

bool prepare_for_int8(Program& program, const Profile& profile, bool is_wanted) {
  bool is_quantised = false;
  walk(program, [&](Operation& op) {
    if (!has_trait(op, "quantizes")) return;
    is_quantised = true;
    if (is_wanted) apply_observed_range(op);
  });
  Context& context = program.context();
  const bool has_nodes =
      is_quantised &&
      lowest_opset(profile, context, *OpRegistry::of(context).find("pirkit.quantize"));
  if (is_wanted && !is_quantised) {
    fail(ErrorKind::Usage,
         "--int8 is for a quantised model, and this one is not; export it without the flag, and "
         "quantise the result with ONNX Runtime's tools");
  }
  if (is_wanted && !has_nodes) {
    fail(ErrorKind::Usage, "{} gets the nodes of --int8 wrong; leave the flag out",
         profile.runtime);
  }
  return has_nodes;
}

}  // namespace pirkit::onnx
