// The ONNX specification. export.cpp has the steps of a lowering, table.ops and hooks/ say how each
// op is written, and dialect.ops what each node takes. What is true of one runtime only is in its
// `Profile`.

#include "targets/onnx/target.h"

#include <algorithm>

#include "decompose/gradients/gradient_ops.h"
#include "import/pir/versions.h"
#include "passes/lod.h"
#include "passes/narrowing.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"
#include "pirkit/passes/pipeline.h"
#include "pirkit/support/version.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/onnx/export.h"
#include "targets/onnx/int8.h"
#include "targets/onnx/rules.h"

namespace pirkit::onnx {
namespace {

void run_passes_for_onnx(Program& program, const Profile& profile, const SaveOptions& options) {
  make_functional(program);
  adopt_newest_meanings(program);
  drop_unread_lods(program);
  Capabilities capabilities = capabilities_of(profile.quirks);
  capabilities.has_constant_weights = false;  // The passes fold them, and know what is worth it.
  decompose_gradient_ops(program, capabilities, [&](const Operation& op) {
    return !lowest_opset(profile, op.context(), *definition(op));
  });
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
        "an ONNX file holds its weights, and parameter {} has none; give --weights, and not "
        "--program-only",
        quote(op.result()->name()));
  }
}

void require_fixed_sizes(const Program& program, const Profile& profile) {
  const auto spell = [](std::int64_t size) { return size < 0 ? "?" : std::to_string(size); };
  std::vector<std::string> flags;
  for (const Port& input : inputs_of(program)) {
    const TensorType* type = input.value->type().get_if<TensorType>();
    if (!type || is_static(type->dims)) continue;
    flags.push_back(
        strformat("--shape {}={}", shell_word(input.name), join(type->dims, ",", spell)));
  }
  if (flags.empty()) return;
  refuse("cannot {}: it needs fixed sizes. Give {}, with a size for each ?", goal_of(profile),
         join(flags, " "));
}

std::vector<Identifier> top_level_names(const Program& program) {
  std::vector<Identifier> names;
  for (const Operation& op : program.body()) {
    std::ranges::transform(op.results(), std::back_inserter(names), &Value::name);
  }
  return names;
}

Written write(const Profile& profile, Program& program, const SaveOptions& options,
              Destination& destination) {
  const Obstacles narrowed =
      profile.quirks.computes_in_32_bits && !options.narrow
          ? find_narrowed_ops(program, profile.runtime, Integers::ThroughFloats)
          : Obstacles();
  if (profile.needs_fixed_sizes) require_fixed_sizes(program, profile);
  const bool can_run_in_int8 = prepare_for_int8(program, profile, options.int8);
  const ExportOptions wanted = {options.opset, options.raise_opset, options.fp16, options.int8,
                                top_level_names(program)};
  run_passes_for_onnx(program, profile, options);
  const std::string notice = one_sequence_notice(program, "ONNX");
  Exported exported = export_program(program, profile, wanted);
  // This comes last, since --narrow helps only if there is no other obstacle.
  narrowed.throw_if_any(goal_of(profile), kAdviceToNarrow);
  if (!notice.empty()) exported.notes.push_back(notice);
  if (can_run_in_int8 && !options.int8 && !options.fp16) {
    exported.notes.emplace_back(
        "the model is quantised, and runs in floats; --int8 may be faster, but rounds otherwise");
  }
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
              [&profile](Context& context, const OpDef& def) {
                return lowest_opset(profile, context, def) ? Reach::Direct : Reach::None;
              },
          .keywords = {"onnx", "since", profile.keyword},
          .check_record = std::bind_front(check_rules, std::cref(profile)),
          .lowest_opset = std::bind_front(lowest_opset, std::cref(profile)),
          .runs_passes_itself = true,
          .computes_in_32_bits = profile.quirks.computes_in_32_bits,
          .takes_bytes = !profile.quirks.takes_no_bytes};
}

}  // namespace pirkit::onnx
