#include "convert/onnx/source_op.h"

#include "convert/onnx/lowerer.h"
#include "convert/onnx/vocabulary.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::onnx {
namespace {

/// Null if the record has an operand of this name.
Attribute attribute_of(const Operation& op, std::string_view name) {
  const OpDef* def = definition(op);
  return def && def->operand_index(name) ? Attribute() : op.attr(name);
}

template <class T>
T one_of(const std::vector<T>& values, std::string_view name) {
  if (values.size() != 1) fail_invalid("{} must be one number", quote(name));
  return values.front();
}

}  // namespace

bool SourceOp::is(std::string_view name) const {
  return functional_name(*op_) == qualified_name(name);
}

bool SourceOp::has(std::string_view name) const {
  const OpDef* def = definition(*op_);
  if (!def || !def->operand_index(name)) return op_->has_attr(name);
  return !lowerer_->lookup(operand(*op_, name)).terms.empty();
}

Terms SourceOp::list(std::string_view name) const {
  const Value* value = operand(*op_, name);
  const Terms& terms = lowerer_->lookup(value).terms;
  if (terms.empty() || !holds_complex(value->type())) return terms;
  if (!part_) refuse("it has no ONNX form for complex numbers");
  Terms parts;
  for (std::size_t i = *part_; i < terms.size(); i += 2) {
    parts.push_back(terms[i]);
  }
  return parts;
}

Term SourceOp::operator[](std::string_view name) const {
  const Terms terms = list(name);
  if (terms.size() > 1) fail_invalid("operand {} must be one tensor", quote(name));
  return terms.empty() ? Term() : terms.front();
}

ComplexTerm SourceOp::complex(std::string_view name) const {
  const Terms& terms = lowerer_->lookup(operand(*op_, name)).terms;
  if (terms.empty()) fail_invalid("operand {} is missing", quote(name));
  return {terms.front(), terms.size() == 2 ? terms.back() : full_like(terms.front(), 0)};
}

Term SourceOp::constant_operand(std::string_view name) const {
  Terms parts = list(name);
  for (Term& part : parts) {
    if (!part.constant()) refuse("its {} is computed at run time", quote(name));
    part = flatten(part);
  }
  const Term joined = parts.empty() ? lowerer_->graph().ints({}) : concat(parts, 0);
  if (!joined.constant()) refuse("its {} is too large", quote(name));
  return joined;
}

bool SourceOp::flag(std::string_view name) const {
  return integer(name) != 0;
}

std::int64_t SourceOp::integer(std::string_view name) const {
  const Attribute attribute = attribute_of(*op_, name);
  return attribute ? attribute.as_int() : one_of(ints(name), name);
}

double SourceOp::real(std::string_view name) const {
  const Attribute attribute = attribute_of(*op_, name);
  return attribute ? attribute.as_double() : one_of(reals(name), name);
}

Ints SourceOp::ints(std::string_view name) const {
  const Attribute attribute = attribute_of(*op_, name);
  return attribute ? attribute.as_ints() : constant_operand(name).constant().value().to_ints();
}

std::vector<double> SourceOp::reals(std::string_view name) const {
  const Attribute attribute = attribute_of(*op_, name);
  if (attribute) return attribute.as_doubles();
  return constant_operand(name).constant().value().to_doubles();
}

const std::string& SourceOp::text(std::string_view name) const {
  return op_->attr(name).as_string();
}

DType SourceOp::dtype(std::string_view name) const {
  return op_->attr(name).as_dtype();
}

Term SourceOp::int_list(std::string_view name) const {
  const Attribute attribute = attribute_of(*op_, name);
  return lowerer_->graph().ints(attribute ? IntList(attribute.as_ints()) : IntList(list(name)));
}

Term SourceOp::scalar(std::string_view name, DType dtype) const {
  const Attribute attribute = attribute_of(*op_, name);
  if (!attribute) return cast(to_scalar((*this)[name]), dtype);
  Graph& g = lowerer_->graph();
  if (attribute.is_integral()) return g.constant(attribute.as_int(), dtype);
  return g.constant(attribute.as_double(), dtype);
}

bool SourceOp::is_used(std::string_view result_name) const {
  return result(*op_, result_name)->has_uses();
}

Type SourceOp::result_type(std::size_t index) const {
  return op_->result(index)->type();
}

}  // namespace pirkit::onnx
