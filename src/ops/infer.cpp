#include "pirkit/ops/infer.h"

#include "support/format.h"

namespace pirkit {

void infer_result_types(Operation& op) {
  refuse("{} has no shape rule", op.name().str());
}

}  // namespace pirkit
