#include "commands.h"
#include "support/format.h"

namespace pirkit::cli {

int diff(const Request&) {
  refuse("diff is not built yet");
}

}  // namespace pirkit::cli
