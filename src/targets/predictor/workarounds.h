#pragma once

// Paddle's CPU predictor hands most ops to oneDNN and fuses some, unless it is told not to. Then
// it fails on some forms, and computes others wrongly. A `predictor` clause names the rewrites that
// avoid those forms. docs/guides/predictor.md lists them.

#include "rewrite/hooks.h"
#include "rewrite/once.h"

namespace pirkit::predictor {

/// The rewrites in the `predictor` clause of `def` that serve a reader of this PIR version. That of
/// Paddle 2.6 is `kNoPirVersion`.
std::vector<Rewrite> workarounds_for(Context& context, const OpDef& def, int reader);

/// For Paddle 3. `newest_reader` is the version of the newest release that is to run the program.
/// Ops mean what they do in the version of its header. `rules` deal with the ops that the
/// workarounds make.
void apply_workarounds(Program& program, int newest_reader, ConversionRules rules,
                       Obstacles& obstacles);

/// Many of oneDNN's gradient kernels are wrong, so gradient ops are decomposed, unless the program
/// has an optimiser. If any is, the program then has the meanings of the newest version.
void spell_out_gradients(Program& program);

/// Paddle 2.6 matches an operand by any role that it has. So it may take the factors of a product
/// for each other, if each is also the other factor of some product. A copy has only one role.
void keep_factors_in_one_role(Program& program);

/// Whether the op has an `onednn` clause, and a dtype for which oneDNN has a kernel.
bool runs_in_onednn(const Operation& op);

/// Parses the `predictor` clause of `def`, and throws if it is wrong.
void check_clause(Context& context, const OpDef& def);

RewriteTable interpolation_workarounds();
RewriteTable layer_workarounds();
RewriteTable paddle2_workarounds();
RewriteTable tensor_workarounds();

}  // namespace pirkit::predictor
