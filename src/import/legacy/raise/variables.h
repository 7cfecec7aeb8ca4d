#pragma once

// A legacy program names mutable variables, where PIR has values. This is the table between them.

#include <deque>
#include <utility>
#include <vector>

#include "formats/program_desc/program_desc.h"
#include "pirkit/ir/value.h"

namespace pirkit::legacy {

struct Variable {
  const VarDesc* desc = nullptr;
  std::size_t block = 0;       ///< That declares it; 0 for a persistable one.
  Value* value = nullptr;      ///< The last that was written to it on the current path.
  Value* initial = nullptr;    ///< Its parameter or input, made when it is first needed.
  bool is_shape_only = false;  ///< An `XShape`, which only gradient ops may read.
};

struct Write {
  Variable* variable;
  Value* value;
};

class Variables {
 public:
  /// While it lives, the variables of a block hide the outer ones of the same names.
  class Scope {
   public:
    Scope(Variables& variables, std::size_t block);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Variables& variables_;
    std::vector<std::pair<Identifier, Variable*>> hidden_;
  };

  explicit Variables(const ProgramDesc& desc);

  std::deque<Variable>& all() { return all_; }
  const std::vector<Variable*>& declared_in(std::size_t block) const { return by_block_[block]; }

  /// Null if no variable of this name is in scope.
  Variable* find(Identifier name) const;
  /// Throws if there is none.
  Variable& get(Identifier name) const;

  void write(Variable& variable, Value* value);

  /// A point to which `undo` can go back.
  std::size_t mark() const { return overwritten_.size(); }
  /// Takes back the writes since `mark`. Returns the last one to each variable, in the order in
  /// which the variables were first written.
  std::vector<Write> undo(std::size_t mark);

 private:
  std::deque<Variable> all_;
  std::vector<std::vector<Variable*>> by_block_;
  std::vector<Variable*> in_scope_;  // By the index of the name.
  std::vector<Write> overwritten_;   // For each write, what it replaced.
};

}  // namespace pirkit::legacy
