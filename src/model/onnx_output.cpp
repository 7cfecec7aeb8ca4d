#include "convert/onnx/export.h"
#include "convert/versions/versions.h"
#include "model/routes.h"
#include "passes/lod.h"
#include "pirkit/model/model.h"
#include "pirkit/passes/passes.h"
#include "pirkit/passes/pipeline.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

void run_passes_for_onnx(Program& program, const SaveOptions& options) {
  make_functional(program);
  adopt_newest_meanings(program);
  drop_unread_lods(program);
  const bool is_standard = options.passes.empty() && options.optimize.value_or(true);
  PassManager passes = is_standard ? standard_pipeline(RunsIn::Onnx) : PassManager();
  for (const std::string& name : options.passes) {
    passes.add(name);
  }
  passes.run(program);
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

}  // namespace

Written write_onnx(Program& program, const SaveOptions& options, Destination& destination) {
  run_passes_for_onnx(program, options);
  const std::string notice = sequence_notice(program);
  onnx::Exported exported =
      onnx::export_program(program, {options.opset, options.raise_opset, options.fp16});
  if (!notice.empty()) exported.notes.push_back(notice);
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

}  // namespace pirkit
