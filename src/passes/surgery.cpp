#include "pirkit/passes/surgery.h"

#include "support/format.h"

namespace pirkit {

void apply_surgery(Program&, const Surgery&) {
  refuse("surgery is not built yet");
}

}  // namespace pirkit
