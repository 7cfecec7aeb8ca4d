// The ONNX specification. export.cpp has the steps of a lowering, table.ops and hooks/ say how each
// op is written, and dialect.ops what each node takes. What is true of one runtime only is in its
// `Profile`.

#include "targets/onnx/target.h"

#include "import/pir/versions.h"
#include "passes/lod.h"
#include "pirkit/passes/passes.h"
#include "pirkit/passes/pipeline.h"
#include "pirkit/support/version.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/onnx/export.h"
#include "targets/onnx/rules.h"

namespace pirkit::onnx {
namespace {

void run_passes_for_onnx(Program& program, const SaveOptions& options) {
  make_functional(program);
  adopt_newest_meanings(program);
  drop_unread_lods(program);
  const bool is_standard = options.passes.empty() && options.optimize.value_or(true);
  PassManager passes = is_standard ? standard_pipeline(RunsIn::Onnx) : PassManager(RunsIn::Onnx);
  for (const std::string& name : options.passes) {
    passes.add(name);
  }
  passes.set_observer(options.after_each_pass);
  passes.run(program);
  // Even without passes, sizes and axes have to be constants where they can be.
  if (!is_standard) simplify(program, RunsIn::Onnx);
  // An op on which no output depends is no obstacle.
  eliminate_dead_code(program);
}

void check_has_weights(const Program& program) {
  for (const Operation& op : program.body()) {
    if (!op.is("builtin.parameter")) continue;
    if (program.weights().contains(op.attr("parameter_name").as_string())) continue;
    fail_invalid(
        "an ONNX file holds its weights, and parameter {} has none; leave out --program-only",
        quote(op.result()->name()));
  }
}

std::string sequence_notice(const Program& program) {
  const std::vector<std::string> names = sequence_inputs(program);
  if (names.empty()) return {};
  return strformat("ONNX has no LoD, so the model takes one sequence a call in {}",
                   join(names, ", ", quote));
}

Written write(const Profile& profile, Program& program, const SaveOptions& options,
              Destination& destination) {
  run_passes_for_onnx(program, options);
  const std::string notice = sequence_notice(program);
  Exported exported =
      export_program(program, profile, {options.opset, options.raise_opset, options.fp16});
  if (!notice.empty()) exported.notes.push_back(notice);
  destination.show(*exported.program);
  if (destination.discards()) return {.notes = std::move(exported.notes)};
  check_has_weights(*exported.program);

  const OnnxModel model = {
      exported.program.get(), exported.opset,   exported.inputs, exported.outputs,
      std::string(version()), options.metadata, notice};
  const auto open_external = [&]() -> Sink& { return destination.external_data(); };
  const ExternalData external = {destination.external_data_name(), open_external};
  if (write_onnx_model(model, destination.program(), external)) {
    exported.notes.push_back(
        strformat("the model is past 2 GB, so its weights are in {}", quote(external.name)));
  }
  return {.notes = std::move(exported.notes)};
}

}  // namespace

Target make_target(std::string name, const Profile& profile) {
  return {.name = std::move(name),
          .format = Format::Onnx,
          .write = std::bind_front(write, std::cref(profile)),
          .reach =
              [](Context& context, const OpDef& def) {
                return lowest_opset(context, def) ? Reach::Direct : Reach::None;
              },
          .keywords = {"onnx", "since", profile.kernels},
          .check_record = check_rules,
          .lowest_opset = lowest_opset,
          .runs_passes_itself = true};
}

}  // namespace pirkit::onnx
