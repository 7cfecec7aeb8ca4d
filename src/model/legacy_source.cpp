#include "model/routes.h"
#include "support/format.h"

namespace pirkit {
Source read_legacy_source(Context&, std::string_view) {
  refuse("read_legacy_source is not built yet");
}
}  // namespace pirkit
