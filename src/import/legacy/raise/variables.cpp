#include "import/legacy/raise/variables.h"

#include <algorithm>
#include <unordered_set>

#include "import/legacy/raise/raise.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {

Type declared_type(Context& context, const VarDesc& var) {
  // Scratch outputs are often declared with no description at all.
  TensorType tensor{var.dtype == DType::Undefined ? DType::F32 : var.dtype, var.dims};
  for (std::int64_t& dim : tensor.dims) {
    dim = std::max(dim, kDynamic);
  }
  const auto part = [&] { return context.tensor_type(tensor.dtype, {}); };
  switch (var.kind) {
    case VarKind::Tensor: return context.type(std::move(tensor));
    case VarKind::SelectedRows: return context.type(SelectedRowsType{tensor});
    case VarKind::TensorArray: return context.type(TensorArrayType{tensor});
    case VarKind::SparseCoo: return context.type(SparseCooType{tensor, {}, part(), part()});
    case VarKind::SparseCsr: return context.type(SparseCsrType{tensor, part(), part(), part()});
    default: return {};
  }
}

bool is_stored(const VarDesc& var) {
  return var.persistable && var.kind != VarKind::FeedList && var.kind != VarKind::FetchList &&
         var.kind != VarKind::Reader && var.kind != VarKind::Raw;
}

Variables::Variables(const ProgramDesc& desc) : by_block_(desc.blocks.size()) {
  // A persistable variable is the same one in whichever block declares it.
  std::vector<Variable*> persistable;
  for (std::size_t block = 0; block < desc.blocks.size(); ++block) {
    for (const VarDesc& var : desc.blocks[block].vars) {
      const std::size_t index = var.name.index();
      if (index >= persistable.size()) persistable.resize(2 * index + 1);
      Variable* variable = var.persistable ? persistable[index] : nullptr;
      if (!variable) variable = &all_.emplace_back(Variable{&var, var.persistable ? 0 : block});
      if (var.persistable) persistable[index] = variable;
      by_block_[block].push_back(variable);
    }
  }
  in_scope_.resize(persistable.size());
}

Variables::Scope::Scope(Variables& variables, std::size_t block) : variables_(variables) {
  hidden_.reserve(variables.by_block_[block].size());
  for (Variable* variable : variables.by_block_[block]) {
    const Identifier name = variable->desc->name;
    hidden_.emplace_back(name, std::exchange(variables.in_scope_[name.index()], variable));
  }
}

Variables::Scope::~Scope() {
  for (; !hidden_.empty(); hidden_.pop_back()) {
    variables_.in_scope_[hidden_.back().first.index()] = hidden_.back().second;
  }
}

Variable* Variables::find(Identifier name) const {
  return name.index() < in_scope_.size() ? in_scope_[name.index()] : nullptr;
}

Variable& Variables::get(Identifier name) const {
  Variable* variable = find(name);
  if (!variable) fail_format("variable {} is not declared", quote(name));
  return *variable;
}

void Variables::write(Variable& variable, Value* value) {
  if (value && value->name().empty()) value->set_name(variable.desc->name);
  overwritten_.push_back({&variable, std::exchange(variable.value, value)});
}

std::vector<Write> Variables::undo(std::size_t mark) {
  std::vector<Write> writes;
  std::unordered_set<const Variable*> seen;
  for (std::size_t i = mark; i < overwritten_.size(); ++i) {
    Variable* variable = overwritten_[i].variable;
    if (!seen.insert(variable).second) continue;
    writes.push_back({variable, std::exchange(variable->value, overwritten_[i].value)});
  }
  overwritten_.resize(mark);
  return writes;
}

}  // namespace pirkit::legacy
