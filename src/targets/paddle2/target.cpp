// Paddle 2.6. table.ops lists the few forms of the legacy ops that it lacks or gets wrong.

#include "targets/program_desc/target.h"

#include "targets/builtin.h"
#include "targets/paddle2/rewrites.h"

namespace pirkit {

Target paddle2_target() {
  static const legacy::Runtime kRuntime = {.name = "Paddle 2.6",
                                           .keyword = "paddle2",
                                           .rewrites = {legacy::paddle2_rewrites()},
                                           .is_framework = true};
  return legacy::make_target("paddle-2.6", kRuntime);
}

}  // namespace pirkit
