#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ops/storage.h"

namespace pirkit {

/// The variables of a program with in-place ops. A variable is a set of values that are sure to be
/// the same memory, such as an operand and the result of overwriting it; the first of them
/// represents it. It can be put in SSA form unless a write to it may also change another variable.
class WrittenVariables {
 public:
  WrittenVariables(Program& program, const SharedStorage& storage);

  /// The variable of `value`, if ops write to it and it can be put in SSA form; else null.
  Value* find(const Value* value) const;

  /// Makes a new value part of `variable`.
  void add(const Value& value, Value* variable);

  /// The variables from outside an `if` or a `while` that the ops in it write to, by id.
  std::vector<Value*> written_by(const Operation& op) const;

  /// A read in the next iteration of a loop around `op` counts too.
  bool is_read_after(const Value& variable, const Operation& op) const {
    return last_reads_[variable.id()] > spans_[op.id()].end;
  }

 private:
  using Time = std::uint32_t;
  struct Span {
    Time start = 0;
    Time end = 0;
  };

  Value* first_of(const Value& value) const;
  void join(const Value* later, Value* earlier);
  void scan(const Block& block);
  void join_results(const Operation& op);
  void note_value(Value* value);

  Time birth(const Value& variable) const;
  Time latest_run(const Operation& user, const Value& variable) const;
  void note_reads(const Value& value, const Value& variable);

  bool can_thread(const SharedStorage::Write& write) const;
  bool may_share(const Value& a, const Value& b) const;
  std::unordered_set<std::uint32_t> find_entangled_groups();
  void note_write(const SharedStorage::Write& write);

  const SharedStorage& storage_;
  Effects& effects_;
  Time clock_ = 0;
  std::vector<Span> spans_;              // By op.
  mutable std::vector<Value*> earlier_;  // By value: another of its variable; itself for the first.
  std::vector<Time> last_reads_;         // By variable.
  std::vector<bool> is_threaded_;        // By variable.
  std::vector<Value*> mutable_values_;   // In order of birth.
  std::unordered_map<const Operation*, std::vector<Value*>> written_inside_;
};

}  // namespace pirkit
