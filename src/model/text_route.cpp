#include "model/routes.h"
#include "pirkit/text.h"

namespace pirkit {

Source read_text_source(Context& context, std::string_view bytes) {
  return {parse_program(context, bytes), "pirkit"};
}

Written write_text(Program& program, const SaveOptions&, Destination& destination) {
  destination.program().write(to_text(program));
  return {};
}

}  // namespace pirkit
