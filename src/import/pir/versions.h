#pragma once

// PIR versions. In memory every op has the newest version's form: a program is upgraded when it is
// read, and downgraded when it is written. docs/guides/versions.md has the whole account.

#include <optional>
#include <string>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/ops/op_def.h"

namespace pirkit {

inline constexpr int kOldestPirVersion = 1;

/// In a header: the program has no version of its own. It comes from a legacy file, or from a
/// development build of Paddle.
inline constexpr int kNoPirVersion = 0;

/// "Paddle 3.0" for version 1.
std::string release_name(int version);

/// Whether that version has an op with the meaning of `def`, under its name or an older one.
bool version_has_op(Context& context, int version, const OpDef& def);

/// Whether some version holds this attribute of `def` in fewer bits than the newest.
bool was_narrower(Context& context, const OpDef& def, const AttrDef& attribute);

/// Gives the ops of a program that has just been read the newest form. It takes any program, and
/// leaves what is amiss to the verifier. Returns notes for the user.
std::vector<std::string> upgrade(Program& program);

/// Puts plain ops in the place of those of the `onednn_op` dialect, as far as Paddle has any.
void replace_onednn_ops(Program& program);

/// For a verified program that is to be rewritten or written for a target. Gives attributes the
/// widths of their records, and refuses those that a record lacks unless they are known to be
/// harmless.
void fit_attributes_to_records(Program& program);

/// For a verified program whose writer takes each op to mean what it does in the newest release.
void adopt_newest_meanings(Program& program);

// A few ops have one form in all releases, but round differently in Paddle 2: `cast`, `grid_sample`
// and the interpolations. Neither the translation of legacy ops nor its reverse knows of that.

/// For a program that has just been translated from legacy ops.
void adopt_legacy_meanings(Program& program);
/// For a verified program that is about to be translated to them, after `bridge_divergences`.
void restore_legacy_meanings(Program& program);

}  // namespace pirkit
