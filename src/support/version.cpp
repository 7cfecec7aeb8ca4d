#include "pirkit/support/version.h"

namespace pirkit {

std::string_view version() {
  return PIRKIT_VERSION;
}

}  // namespace pirkit
