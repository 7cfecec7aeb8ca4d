#include "pirkit/ops/infer.h"

#include "ops/shape/local_shapes.h"
#include "ops/shape/types.h"

namespace pirkit {

void infer_result_types(Operation& op) {
  const std::vector<ValueShape> shapes = local_result_shapes(op);
  for (Value* result : op.results()) {
    result->set_type(to_type(op.context(), shapes[result->index()], result->type()));
  }
}

}  // namespace pirkit
