#include "convert/onnx/lowerer.h"

#include <algorithm>

#include "convert/onnx/node.h"
#include "convert/onnx/rules.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

/// The type of each term that stands for a value of `type`.
std::vector<Type> term_types(Context& context, Type type) {
  if (const auto* vector = type.get_if<VectorType>()) {
    std::vector<Type> types;
    for (const Type element : vector->elements) {
      const std::vector<Type> more = term_types(context, element);
      types.insert(types.end(), more.begin(), more.end());
    }
    return types;
  }
  if (!type.dense()) return {};
  if (type.is<TensorArrayType>()) return {type};
  if (!is_complex(type.dtype())) return {context.tensor_type(type.dtype(), type.dims())};
  const Type part =
      context.tensor_type(type.dtype() == DType::C64 ? DType::F32 : DType::F64, type.dims());
  return {part, part};
}

/// Joins the results for the real parts with those for the imaginary parts.
Results interleaved(const SourceOp& op, Results real, const Results& imaginary) {
  for (std::size_t i = 0; i < real.size(); ++i) {
    if (!holds_complex(op.result_type(i))) continue;
    if (i >= imaginary.size() || imaginary[i].terms.size() != real[i].terms.size()) {
      refuse("its operands mix real and complex numbers");
    }
    Terms both;
    for (std::size_t k = 0; k < real[i].terms.size(); ++k) {
      both.insert(both.end(), {real[i].terms[k], imaginary[i].terms[k]});
    }
    real[i] = std::move(both);
  }
  return real;
}

[[noreturn]] void refuse_without_rule(Graph& g, const Operation& op, const Rules* rules) {
  if (op.dialect() == "legacy" && op.has_attr("reason"))
    refuse("{}", op.attr("reason").as_string());
  if (!rules) refuse("pirkit does not know this op");
  if (!rules->by_lowest_opset.empty()) g.require_opset(rules->by_lowest_opset.begin()->first, "it");
  refuse("it has no ONNX form");
}

}  // namespace

Terms used_terms(const Operation& op, const Results& results) {
  Terms terms;
  for (const Value* result : op.results()) {
    if (!result->has_uses()) continue;
    if (result->index() >= results.size() || results[result->index()].terms.empty()) {
      refuse("its result {} is used, and has no ONNX form", result->index());
    }
    terms.push_back(results[result->index()].terms.front());
  }
  return terms;
}

Results as_used_results(const Operation& op, const Terms& terms) {
  Results results;
  auto next = terms.begin();
  for (const Value* result : op.results()) {
    results.push_back(result->has_uses() ? Bundle(*next++) : Bundle());
  }
  return results;
}

std::size_t term_count(Type type) {
  if (const auto* vector = type.get_if<VectorType>()) {
    std::size_t count = 0;
    for (const Type element : vector->elements) {
      count += term_count(element);
    }
    return count;
  }
  if (!type.dense()) return 0;
  return holds_complex(type) ? 2 : 1;
}

bool holds_complex(Type type) {
  const auto* vector = type.get_if<VectorType>();
  if (vector) return std::ranges::any_of(vector->elements, holds_complex);
  return type.is<TensorType>() && is_complex(type.dtype());
}

Lowerer::Lowerer(const Program& source, Graph& graph, Obstacles& obstacles)
    : graph_(graph), obstacles_(obstacles), bundles_(source.value_id_limit()) {}

const Bundle& Lowerer::lookup(const Value* value) const {
  static const Bundle kNothing;
  return value ? bundles_.at(value->id()) : kNothing;
}

void Lowerer::bind(const Value* value, Bundle bundle) {
  const std::vector<Type> types = term_types(graph_.program().context(), value->type());
  for (std::size_t i = 0; i < bundle.terms.size(); ++i) {
    const Term term = bundle.terms[i];
    // Where the branches of an If differ in rank, the declared one is that of only one of them.
    const bool is_sure = term.has_rank() || !Node::behind(term, {"If"});
    if (is_sure && types.size() == bundle.terms.size() && types[i].is<TensorType>()) {
      assume_declared(term, *value, types[i].dims());
    }
    if (term.value()->name().empty() && !term.constant()) term.value()->set_name(value->name());
  }
  bundles_.at(value->id()) = std::move(bundle);
}

Results Lowerer::lower_block(const Block& block, const Results& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    bind(block.argument(i), arguments[i]);
  }
  const Operation* owner = graph_.origin();
  Results yielded;
  for (const Operation& op : block) {
    if (op.is("cf.yield")) {
      for (const Value* value : op.operands()) {
        yielded.push_back(at_declared_rank(value));
      }
    } else {
      lower(op);
    }
  }
  graph_.set_origin(owner);
  return yielded;
}

void Lowerer::lower(const Operation& op) {
  graph_.set_origin(&op);
  // An op that is still here though it has a decomposition is among the obstacles already.
  const OpDef* def = definition(op);
  const bool is_listed = def && def->find_clause("decompose") &&
                         !rules_of(op.context(), *def).at(graph_.opset()) && !obstacles_.empty();
  const bool is_lowered = !is_listed && obstacles_.attempt(op, [&] {
    Results results = apply_to_each_sequence(op);
    pass_leeway_on(op);
    pass_sequence_count_on(op);
    results.resize(op.num_results());
    for (const Value* value : op.results()) {
      Bundle& bundle = results[value->index()];
      if (bundle.terms.empty() && value->has_uses() && term_count(value->type()) > 0) {
        refuse("its result {} is used, and has no ONNX form", value->index());
      }
      bind(value, std::move(bundle));
    }
  });
  if (is_lowered) return;
  refused_.push_back(&op);
  for (const Value* value : op.results()) {
    bundles_.at(value->id()) = placeholders(value->type());
  }
}

Results Lowerer::apply_rule(const Operation& op) {
  const OpDef* def = definition(op);
  const Rules* rules = def ? &rules_of(op.context(), *def) : nullptr;
  const Rule* rule = rules ? rules->at(graph_.opset()) : nullptr;
  const auto is_complex_value = [&](const Value* value) {
    return value && holds_complex(value->type());
  };
  const bool is_complex_op = std::ranges::any_of(op.operands(), is_complex_value) ||
                             std::ranges::any_of(op.results(), is_complex_value);
  const SourceOp source(*this, op);

  if (is_complex_op && rules && rules->for_complex) return rules->for_complex(graph_, source);
  if (!rule) refuse_without_rule(graph_, op, rules);
  // Ops without a signature pass whole bundles along.
  if (!is_complex_op || !def->has_fixed_values) return (*rule)(graph_, source);
  if (!rules->by_parts) refuse("it has no ONNX form for complex numbers");
  Results real = (*rule)(graph_, SourceOp(*this, op, 0));
  return interleaved(source, std::move(real), (*rule)(graph_, SourceOp(*this, op, 1)));
}

Terms Lowerer::placeholders(Type type) {
  Terms terms;
  for (const Type each : term_types(graph_.program().context(), type)) {
    terms.push_back(graph_.placeholder(each));
  }
  return terms;
}

}  // namespace pirkit::onnx
