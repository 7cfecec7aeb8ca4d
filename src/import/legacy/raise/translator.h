#pragma once

// The walk over a legacy program: its blocks, their ops, and its inputs, outputs and state.

#include <map>
#include <string>
#include <vector>

#include "import/legacy/raise/variables.h"
#include "import/legacy/rule.h"
#include "ir/side_table.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/rewrite/functions.h"

namespace pirkit::legacy {

class Translator {
 public:
  Translator(const ProgramDesc& desc, Program& program);

  void run();

  const ProgramDesc& desc() const { return desc_; }
  Context& context() const { return program_.context(); }
  OpBuilder& builder() { return builder_; }
  /// It builds where `builder` does.
  ExprBuilder& formulas() {
    has_used_formulas_ = true;
    return formulas_;
  }
  Variables& variables() { return variables_; }

  /// What `variable` holds here; null if nothing has given it a value.
  Value* read(Variable& variable);

  /// The op's version in the release that wrote the program.
  std::int32_t version_of(const Prototype& op) const;

  // The program's interface.
  void add_input(Variable& variable, std::int64_t column);
  void add_output(Identifier name, Value* value, std::int64_t column);

  // For control flow.

  /// Translates the ops of a block into `destination`. `at_end` runs while the block's variables
  /// are still in scope. Throws if there is no such block, or if another op has used it.
  void translate_block(std::int64_t index, Block& destination, FunctionRef<void()> at_end);
  /// The op this far after the one at hand, in its block; null past the end.
  const OpDesc* peek(std::size_t distance = 1) const;
  /// Each of these makes the next op the one at hand. After `skip_next`, the caller deals with it.
  void translate_next();
  void skip_next() { ++cursor_.next; }
  /// Whether a gradient block reads the variables of this block after it has ended.
  bool has_gradient(std::size_t block) const { return has_gradient_[block]; }
  /// Marks the op that defines `value` as a helper, which `prune` removes if nothing needs it.
  Value* provisional(Value* value);

  /// Whether anything may read what an op writes to `variable`.
  bool is_needed(const Variable& variable);

 private:
  struct Cursor {
    std::size_t block = 0;
    std::size_t next = 0;
  };

  struct Access {
    bool is_read = false;
    bool is_written = false;
  };

  struct Output {
    Identifier name;
    Value* value;
    Location location;
  };

  void survey();
  void translate(const OpDesc& op);
  void keep_untranslated(const OpDesc& op, const std::string& reason);
  Value* make_input(const Variable& variable, std::int64_t column);
  Value* make_parameter(const Variable& variable);
  void store_state();
  void place_interface();
  void finish();
  void set_result_flags();

  const ProgramDesc& desc_;
  Program& program_;
  ExprBuilder formulas_;
  OpBuilder& builder_ = formulas_.ops();
  bool has_used_formulas_ = false;  // For the op at hand.
  Variables variables_;
  Cursor cursor_;
  std::size_t depth_ = 0;

  // What `survey` finds.
  std::vector<bool> has_gradient_;
  SideTable<Access> accesses_;  // By the name of a variable.
  bool has_fetches_ = false;
  bool has_feeds_ = false;
  bool is_inference_ = false;

  std::vector<bool> is_translated_;  // By block.
  std::vector<Operation*> provisional_;
  Block* sources_;  // Outside the program; it holds parameters and inputs until the end.
  std::multimap<std::int64_t, Operation*> inputs_;  // By column.
  std::multimap<std::int64_t, Output> outputs_;
};

}  // namespace pirkit::legacy
