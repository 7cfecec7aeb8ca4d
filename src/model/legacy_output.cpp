#include "model/routes.h"
#include "support/format.h"

namespace pirkit {
Written write_legacy(Program&, const SaveOptions&, Destination&) {
  refuse("write_legacy is not built yet");
}
}  // namespace pirkit
