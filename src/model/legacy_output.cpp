#include "convert/legacy/lower/lower.h"
#include "convert/legacy/lower/narrowing.h"
#include "convert/versions/versions.h"
#include "formats/program_desc/writer.h"
#include "model/routes.h"
#include "passes/decompose/decompose.h"
#include "passes/lod.h"
#include "pirkit/ops/interface.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

legacy::Runtime runtime_of(std::optional<Target> target) {
  if (target == Target::OpenVino) return legacy::Runtime::OpenVino;
  return target == Target::Lite ? legacy::Runtime::Lite : legacy::Runtime::Paddle;
}

/// OpenVINO rounds as Paddle 3.3 does in these two, so their older meanings must be spelled out.
void decompose_old_roundings(Program& program) {
  Obstacles obstacles;
  const auto is_old = [](const Operation& op) {
    return op.is("pirkit.cast_toward_zero") || op.is("pirkit.grid_sample_half_away");
  };
  decompose(program, is_old, obstacles);
  obstacles.throw_if_any("write a .pdmodel for OpenVINO");
}

/// Before any rewriting, so that the ops which are named are the user's own.
Obstacles narrowed_ops(Program& program) {
  make_functional(program);
  eliminate_dead_code(program);
  Obstacles obstacles;
  legacy::find_narrowed_ops(program, obstacles);
  return obstacles;
}

std::vector<std::string> notes_for_lite(const Program& program) {
  std::vector<std::string> notes;
  for (const Port& output : outputs_of(program)) {
    const TensorType* type = output.value->type().dense();
    if (!type || type->dtype != DType::Bool) continue;
    notes.push_back(strformat("output {} is uint8, since Paddle-Lite's Python API misreads bools",
                              quote(output.name)));
  }
  return notes;
}

}  // namespace

Written write_legacy(Program& program, const SaveOptions& options, Destination& destination) {
  Written written;
  if (options.target == Target::Lite) written.notes = notes_for_lite(program);
  Obstacles narrowed;
  if (options.target == Target::OpenVino) {
    if (!options.narrow) narrowed = narrowed_ops(program);
    decompose_old_roundings(program);
  }
  if (runtime_of(options.target) != legacy::Runtime::Paddle) drop_unread_lods(program);
  if (program.header().version != kNoPirVersion) legacy::spell_out_newer_meanings(program);
  restore_legacy_meanings(program);
  const legacy::ProgramDesc desc = legacy::lower(program, runtime_of(options.target));
  // Last, since the flag is no way out while anything else is in the way.
  narrowed.throw_if_any("write a .pdmodel for OpenVINO",
                        "If 32 bits are enough for your values, give --narrow.");
  legacy::write_program_desc(desc, destination.program());
  written.weights = legacy::stored_variables(desc);
  return written;
}

}  // namespace pirkit
