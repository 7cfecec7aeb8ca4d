#include "import/pir/versions.h"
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


}  // namespace pirkit
