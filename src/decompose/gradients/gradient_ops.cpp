#include "decompose/gradients/gradient_ops.h"

#include <algorithm>

#include "decompose/gradients/sweep.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/rewrite/legalize.h"
#include "rewrite/formula.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// The clause `gradient of OP(field = term, ...)`.
struct ForwardOp {
  const OpDef* def;
  Formula overrides;  ///< Each result has the name of a field of `def` as its keyword.
};

/// A gradient op calls the `out_grad` of its forward op `grad_out`, since it has one of its own.
std::string inherited_name(std::string_view name) {
  constexpr std::string_view kSuffix = "_grad";
  if (!name.ends_with(kSuffix)) return std::string(name);
  return strformat("grad_{}", name.substr(0, name.size() - kSuffix.size()));
}

/// One gradient op, read as its forward op and the gradients of that op's results.
class GradientOp {
 public:
  GradientOp(const ForwardOp& forward, const OpView& op)
      : forward_(forward),
        op_(op),
        overridden_(evaluate(forward.overrides, op.builder(),
                             [&](std::string_view name) { return field_of(op, name); })) {}

  Exprs decomposed() const {
    const OpDef& def = *forward_.def;
    Exprs results;
    Exprs gradients;
    for (const ValueDef& result : def.results) {
      results.push_back(tensor(result.name));
      gradients.push_back(tensor(strformat("{}_grad", result.name)));
    }
    const OpView forward(op_.builder(), build_forward(results, gradients));
    for (Value* own : forward.operation().results()) {
      if (!results[own->index()].exists()) results[own->index()] = op_.builder().wrap(own);
    }

    std::vector<bool> wanted(def.operands.size());
    for (const Value* result : op_.operation().results()) {
      const std::optional<std::size_t> index = operand_of(*result, forward);
      if (index) wanted[*index] = true;
    }
    const bool is_zero = std::ranges::none_of(gradients, &Expr::exists);
    const Exprs of_operands =
        is_zero ? Exprs(wanted.size()) : operand_gradients({forward, results, gradients, wanted});
    Exprs replacements;
    for (const Value* result : op_.operation().results()) {
      const std::optional<std::size_t> index = operand_of(*result, forward);
      replacements.push_back(
          index ? gradient_or_zeros(of_operands[*index], forward[def.operands[*index].name])
                : Expr());
    }
    return replacements;
  }

 private:
  const Term* override_of(std::string_view name) const {
    const auto found = std::ranges::find(forward_.overrides.results, name, &Term::keyword);
    return found == forward_.overrides.results.end() ? nullptr : &*found;
  }

  /// What the gradient op has for this field of the forward op. `Expr()` if it has nothing.
  Datum field(std::string_view name) const {
    if (const Term* term = override_of(name)) {
      return overridden_[term - forward_.overrides.results.data()];
    }
    for (const std::string& own : {std::string(name), inherited_name(name)}) {
      if (has_field(op_.def(), own)) return field_of(op_, own);
    }
    return Expr();
  }

  Expr tensor(std::string_view name) const {
    const Datum datum = field(name);
    return std::holds_alternative<Expr>(datum) ? std::get<Expr>(datum) : Expr();
  }

  /// The result types are not inferred, since an operand may be a mere stand-in for one that the
  /// gradient does not need.
  Operation& build_forward(const Exprs& results, const Exprs& gradients) const {
    const OpDef& def = *forward_.def;
    std::vector<Setting> settings;
    const auto take = [&](std::string_view name) {
      const Datum datum = field(name);
      if (std::holds_alternative<Expr>(datum)) return std::get<Expr>(datum);
      settings.push_back({name, std::get<Attribute>(datum)});
      return Expr();
    };
    Exprs operands;
    for (const ValueDef& operand : def.operands) {
      const bool is_missing = !operands.emplace_back(take(operand.name)).exists();
      if (is_missing && !operand.is_optional && !operand.mutable_type) {
        refuse("it omits the {} of {}", quote(operand.name), def.name.str());
      }
    }
    for (const AttrDef& attribute : def.attributes) {
      if (take(attribute.name).exists()) refuse("its {} is computed at run time", attribute.name);
    }
    check_alignment(operands);
    std::vector<Type> types;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Expr alike = gradients[i].exists() ? gradients[i] : results[i];
      types.push_back(alike.exists() ? alike.type() : Type());
    }
    return op_.builder().ops().op(def.name, values_of(operands), settings, types);
  }

  /// The gradients of arithmetic have kept the `axis` at which Paddle 1 aligned the operands.
  void check_alignment(const Exprs& operands) const {
    if (!forward_.def->has_trait("elementwise") || !op_.def().find_attribute("axis")) return;
    const std::int64_t axis = op_.integer("axis");
    const std::int64_t gap = std::abs(operands.front().rank() - operands.back().rank());
    if (axis != -1 && axis != gap && gap != 0 && operands.back().rank() > 0) {
      refuse("it aligns its operands at axis {}", axis);
    }
  }

  /// The operand of the forward op that `result` is the gradient of, if it is used.
  std::optional<std::size_t> operand_of(const Value& result, const OpView& forward) const {
    if (!result.has_uses()) return std::nullopt;
    if (result.type().is<SelectedRowsType>()) refuse("its gradient is sparse");
    const std::string_view name = op_.def().results[result.index()].name;
    const auto is_named_after = [&](std::string_view operand) {
      return name == strformat("{}_grad", operand);
    };
    for (const ValueDef& operand : forward_.def->operands) {
      const Term* term = override_of(operand.name);
      const bool is_renamed = term && term->kind == Term::Kind::Name;
      const bool is_it = is_named_after(operand.name) ||
                         is_named_after(inherited_name(operand.name)) ||
                         (is_renamed && is_named_after(term->token.text));
      if (is_it && forward.has(operand.name)) return forward_.def->operand_index(operand.name);
    }
    return std::nullopt;
  }

  const ForwardOp& forward_;
  const OpView& op_;
  std::vector<Datum> overridden_;
};

}  // namespace

Rewrite accept_gradient_of(Context& context, const OpDef& def, Lexer& lexer) {
  Lexer ahead = lexer;
  if (!ahead.accept("gradient") || !ahead.accept("of")) return {};
  lexer = ahead;
  const Term call = parse_formula(context, lexer).results.front();
  const OpDef* forward = OpRegistry::of(context).find(qualified_name(call.token.text));
  if (!forward || !forward->has_fixed_values) {
    lexer.fail_at(call.token, "there is no op " + quote(call.token.text));
  }
  const Formula overrides = {.results = call.arguments};
  check_formula(context, lexer, overrides, std::bind_front(has_field, std::cref(def)));
  const auto require = [&](std::string_view name) {
    if (has_field(def, name) || has_field(def, inherited_name(name))) return;
    if (std::ranges::count(call.arguments, name, &Term::keyword) > 0) return;
    lexer.fail_at(call.token, strformat("{} needs {}", call.token.text, quote(name)));
  };
  for (const ValueDef& operand : forward->operands) {
    if (!operand.is_optional && !operand.default_value) require(operand.name);
  }
  for (const AttrDef& attribute : forward->attributes) {
    if (!attribute.default_value) require(attribute.name);
  }
  return [forward = ForwardOp{forward, overrides}](const OpView& op) {
    return GradientOp(forward, op).decomposed();
  };
}

void decompose_gradient_ops(Program& program, const Capabilities& capabilities,
                            FunctionRef<bool(const Operation&)> lacks) {
  if (!is_training(program)) return;
  adopt_types(program, ShapeAnalysis(program));
  const auto lower = [&](const OpView& op) {
    const Operation& operation = op.operation();
    const bool is_lacking =
        computes_gradient(operation) && definition(operation) && lacks(operation);
    return is_lacking ? decompose(op) : Exprs();
  };
  Legalizer(program).run({.capabilities = capabilities, .lower = lower});
}

}  // namespace pirkit
