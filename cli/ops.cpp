#include "commands.h"
#include "support/format.h"

namespace pirkit::cli {

int ops(const Request&) {
  refuse("ops is not built yet");
}

}  // namespace pirkit::cli
