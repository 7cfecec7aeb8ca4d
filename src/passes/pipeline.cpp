#include "pirkit/passes/pipeline.h"

namespace pirkit {

void optimize(Program&) {}
void run_passes(Program&, const std::vector<std::string>&) {}

}  // namespace pirkit
