#include "convert/legacy/lower/lower.h"
#include "formats/program_desc/writer.h"
#include "model/routes.h"

namespace pirkit {
namespace {

legacy::Runtime runtime_of(std::optional<Target> target) {
  if (target == Target::OpenVino) return legacy::Runtime::OpenVino;
  return target == Target::Lite ? legacy::Runtime::Lite : legacy::Runtime::Paddle;
}

}  // namespace

Written write_legacy(Program& program, const SaveOptions& options, Destination& destination) {
  const legacy::ProgramDesc desc = legacy::lower(program, runtime_of(options.target));
  legacy::write_program_desc(desc, destination.program());
  return {legacy::stored_variables(desc), {}};
}

}  // namespace pirkit
