#include "convert/legacy/lower/lower.h"
#include "convert/versions/versions.h"
#include "formats/program_desc/writer.h"
#include "model/routes.h"
#include "passes/decompose/decompose.h"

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

}  // namespace

Written write_legacy(Program& program, const SaveOptions& options, Destination& destination) {
  if (options.target == Target::OpenVino) decompose_old_roundings(program);
  restore_legacy_meanings(program);
  const legacy::ProgramDesc desc = legacy::lower(program, runtime_of(options.target));
  legacy::write_program_desc(desc, destination.program());
  return {legacy::stored_variables(desc), {}};
}

}  // namespace pirkit
