// PyTorch source. The ops are rewritten until each has a form (table.ops, hooks/), translated into
// statements, cut into modules, and written as classes.

#include "decompose/gradients/gradient_ops.h"
#include "import/pir/versions.h"
#include "passes/fold/known_shapes.h"
#include "passes/lod.h"
#include "passes/open_ranks.h"
#include "passes/sequence_batches.h"
#include "pirkit/decompose.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "targets/builtin.h"
#include "targets/torch/files.h"
#include "targets/torch/forms.h"

namespace pirkit {
namespace torch {
namespace {

/// Axes and sizes become constants where they can.
void fold(Program& program) {
  KnownShapes shapes(program);
  fold_known_integers(program, shapes);
  fold_conditions(program);
  fold_constants_with(program, shapes);
  fold_conditions(program);
}

void prepare(Program& program) {
  make_functional(program);
  adopt_newest_meanings(program);
  drop_unread_lods(program);
  decompose_gradient_ops(program, kCapabilities, [](const Operation& op) {
    return !has_form(op.context(), *definition(op));
  });
  fold(program);
  eliminate_dead_code(program);
  adopt_types(program, ShapeAnalysis(program));
}

void make_legal(Program& program, Legalizer& legalizer) {
  for (const Operation* write : find_visible_writes(program)) {
    legalizer.refuse(*write, "it overwrites a parameter or a shared value");
  }
  loop_over_sequences(program, legalizer, kCapabilities);
  resolve_open_ranks(program, kCapabilities);
  const auto try_out = [](const OpView& op) {
    Translator::try_out(op);
    return Exprs();
  };
  legalizer.run({.capabilities = kCapabilities,
                 .rewrites = rewrites_for,
                 .lower = try_out,
                 .fallback = decompose});
  eliminate_dead_code(program);
  legalizer.throw_if_refused("write it for PyTorch");
}

Written write(Program& program, const SaveOptions& /*options*/, Destination& destination) {
  if (outputs_of(program).empty()) refuse("cannot write a program without outputs for PyTorch");
  // The weights may be trained further, so nothing may be computed from what they hold now.
  Weights weights = std::exchange(program.weights(), {});
  prepare(program);
  Written written;
  if (std::string notice = one_sequence_notice(program, "PyTorch"); !notice.empty())
    written.notes.push_back(std::move(notice));
  Legalizer legalizer(program);
  make_legal(program, legalizer);
  destination.show(program);
  Script script = Translator::translate(program, legalizer);
  program.weights() = std::move(weights);
  if (!destination.discards())
    write_files(std::move(script), program, destination.program(), destination.external_data());
  return written;
}

Reach reach(Context& context, const OpDef& def) {
  return def.name == "cf.yield" || has_form(context, def) ? Reach::Direct : Reach::None;
}

}  // namespace
}  // namespace torch

Target torch_target() {
  return {.name = "torch",
          .format = Format::PyTorch,
          .write = torch::write,
          .reach = torch::reach,
          .keywords = {"torch"},
          .check_record = torch::has_form};
}

}  // namespace pirkit
