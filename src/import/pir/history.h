#pragma once

// What the records say of each op's past. docs/reference/records/versions.md describes the clauses.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "import/pir/versions.h"
#include "ir/side_table.h"
#include "ops/hooks.h"
#include "pirkit/rewrite/op_view.h"

namespace pirkit::versions {

/// An irregular change, in both directions. Each function returns the op or what replaces it.
struct Migration {
  /// Takes any op, and leaves alone one that does not have the older form.
  Operation& (*upgrade)(Operation& op);
  Operation& (*downgrade)(Operation& op);
};

HookTable<const Migration> migrations();

/// What one version changed in one op.
struct Change {
  struct Widened {
    const AttrDef* attribute;
    AttrType narrow_type;
    bool is_threshold = false;
  };
  struct Gained {
    const AttrDef* attribute;
    Attribute neutral;  ///< The value with which the op means what it meant before.
  };

  int version = 0;
  std::vector<Widened> widened;
  std::vector<Gained> attributes;
  std::vector<std::size_t> operands;  ///< Ascending.
  std::size_t results = 0;            ///< These come last.
  bool is_irregular = false;
  const Migration* migration = nullptr;
};

/// The uses of an op that mean something else in older releases.
struct SpecialCase {
  /// Takes any op.
  bool (*applies)(const Operation& op);
  /// Builds the op's one result, with its newest meaning, in a way that every release runs alike.
  RewriteFunction* emulate;
};

HookTable<const SpecialCase> special_cases();

/// Before or after the change in an op's results.
enum class Side : std::uint8_t { Older, Newer };

/// Rewrites an op so that it gives on the other side what it gives on the side of `origin`.
using Bridge = Exprs(const OpView& op, Side origin);

HookTable<Bridge> bridges();

/// Before `version`, the name of one op stood for the op `other`.
struct Displacement {
  int version;
  const OpDef* other;
  const SpecialCase* only_when = nullptr;
};

struct History {
  int since = kOldestPirVersion;
  std::vector<Change> changes;  ///< Oldest first.
  /// Whether every later release applies the changes when it loads an older file.
  bool is_patched = false;
  std::optional<Displacement> displaces;
  int diverges_at = 0;
  Bridge* bridge = nullptr;
  bool is_bridged_one_way = false;  ///< The bridged ops run only on the side they are made for.
};

History parse_history(Context& context, const OpDef& def);

/// The parsed histories of a context's ops.
class Histories {
 public:
  explicit Histories(Context& context) : context_(context) {}

  const History& of(const OpDef& def);

  /// What `version` calls the op that `def` describes; empty if it has no such op.
  Identifier name_in(const OpDef& def, int version);

 private:
  Context& context_;
  SideTable<std::unique_ptr<History>> by_name_;
};

/// `op` must have a record.
const History& history_of(const Operation& op);

/// A copy of `op` with these result types, in its place. Results that it lacks must be unused.
Operation& with_result_types(Operation& op, ListRef<Type> types);

}  // namespace pirkit::versions
