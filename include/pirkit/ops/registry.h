#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/operation.h"
#include "pirkit/ops/op_def.h"

namespace pirkit {

/// The op records of one context: those embedded in the library, and any that the user loads.
/// A record is parsed when it is first asked for. Definitions live as long as the context.
class OpRegistry {
 public:
  static OpRegistry& of(Context& context);

  explicit OpRegistry(Context& context);
  ~OpRegistry();
  OpRegistry(const OpRegistry&) = delete;
  OpRegistry& operator=(const OpRegistry&) = delete;

  /// Adds the records of new ops, and extends those of known ones; `file` names them in errors.
  /// Once all are in place, `check` sees each op that has changed. If that throws, nothing changes.
  /// `load_records` in pirkit/model/records.h passes a `check` that knows every clause.
  void load(std::string text, std::string file,
            const std::function<void(const OpDef&)>& check = {});

  /// By full name, such as "pd_op.relu_". Null for an unknown op.
  const OpDef* find(Identifier name);
  const OpDef* find(std::string_view name);

  /// The records with a clause that starts with these two words, such as `legacy reshape2`.
  std::vector<const OpDef*> find_by_clause(std::string_view keyword, std::string_view first_word);

  /// Every record, by name. In-place forms that have none of their own are left out.
  std::vector<const OpDef*> all();

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

/// Null for an unknown op.
const OpDef* definition(const Operation& op);

/// `name` with "pd_op." before it, unless it has a dialect.
std::string qualified_name(std::string_view name);

}  // namespace pirkit
