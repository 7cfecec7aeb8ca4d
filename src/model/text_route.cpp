#include "model/routes.h"
#include "pirkit/ops/interface.h"
#include "pirkit/text.h"

namespace pirkit {

Source read_text_source(Context& context, std::string_view bytes) {
  return {parse_program(context, bytes), "pirkit"};
}

Written write_text(Program& program, const SaveOptions&, Destination& destination) {
  destination.program().write(to_text(program));
  Written written;
  for (const Port& parameter : parameters_of(program)) {
    written.weights.push_back(parameter.name);
  }
  return written;
}

}  // namespace pirkit
