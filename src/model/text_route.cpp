#include "model/routes.h"
#include "support/format.h"

namespace pirkit {
Source read_text_source(Context&, std::string_view) {
  refuse("read_text_source is not built yet");
}
Written write_text(Program&, const SaveOptions&, Destination&) {
  refuse("write_text is not built yet");
}
}  // namespace pirkit
