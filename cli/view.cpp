#include "commands.h"
#include "support/format.h"

namespace pirkit::cli {

int view(const Request&) {
  refuse("view is not built yet");
}

}  // namespace pirkit::cli
