#include "model/routes.h"
#include "pirkit/text.h"

namespace pirkit {

Source read_text_source(Context& context, std::string_view bytes) {
  return {parse_program(context, bytes), "pirkit"};
}


}  // namespace pirkit
