#include "passes/fold/known_shapes.h"
#include "pirkit/passes/passes.h"

namespace pirkit {

void fold_shapes(Program& program) {
  KnownShapes shapes(program);
  fold_shapes_with(program, shapes);
}

void fold_constants(Program& program) {
  KnownShapes shapes(program);
  fold_constants_with(program, shapes);
}

void remove_identities(Program& program) {
  KnownShapes shapes(program);
  remove_identities_with(program, shapes);
}

void simplify(Program& program, RunsIn runtime) {
  KnownShapes shapes(program, runtime);
  fold_shapes_with(program, shapes);
  fold_conditions(program);
  fold_constants_with(program, shapes);
  remove_identities_with(program, shapes);
  fold_conditions(program);
}

}  // namespace pirkit
