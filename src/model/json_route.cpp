#include "convert/versions/versions.h"
#include "formats/pir_json/pir_json.h"
#include "model/routes.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {

Source read_json_source(Context& context, std::string_view bytes) {
  auto [program, notes] = pir_json::read(context, bytes);
  for (std::string& note : upgrade(*program)) {
    notes.push_back(std::move(note));
  }
  const int version = program->header().version;
  return {.program = std::move(program),
          .writer =
              version == kNoPirVersion ? "a development build of Paddle 3" : release_name(version),
          .notes = std::move(notes)};
}

Written write_json(Program& program, const SaveOptions& options, Destination& destination) {
  const std::optional<int> target = options.target ? pir_version_of(*options.target) : std::nullopt;
  std::vector<std::string> notes = downgrade(program, target, options.workarounds);
  const std::vector<std::string> unloadable =
      pir_json::write(program, destination.program(), options.readable);
  if (!unloadable.empty()) {
    std::string defect =
        "Paddle cannot load what it writes for " + printable(join(unloadable, ", "));
    if (target) refuse("cannot convert for {}: {}", release_name(*target), defect);
    notes.push_back(std::move(defect));
  }
  return {.notes = std::move(notes)};
}

}  // namespace pirkit
