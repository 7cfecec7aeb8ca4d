#include "model/routes.h"
#include "support/format.h"

namespace pirkit {
Source read_json_source(Context&, std::string_view) {
  refuse("read_json_source is not built yet");
}
Written write_json(Program&, const SaveOptions&, Destination&) {
  refuse("write_json is not built yet");
}
}  // namespace pirkit
