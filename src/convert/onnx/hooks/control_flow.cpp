// Branches and loops. The program is functional by now, so a region changes only what it yields.

#include <array>

#include "convert/onnx/hooks.h"
#include "convert/onnx/lowerer.h"

namespace pirkit::onnx {
namespace {

Terms joined(const Results& bundles) {
  Terms terms;
  for (const Bundle& bundle : bundles) {
    terms.insert(terms.end(), bundle.terms.begin(), bundle.terms.end());
  }
  return terms;
}

/// Undoes `joined`, given the values that the terms stand for.
Results regrouped(const Terms& terms, ValueRange values) {
  Results bundles;
  auto next = terms.begin();
  for (const Value* value : values) {
    const auto count = static_cast<std::ptrdiff_t>(term_count(value->type()));
    if (count > terms.end() - next) refuse("its regions do not yield what it declares");
    bundles.emplace_back(Terms(next, next + count));
    next += count;
  }
  return bundles;
}

Results operands_from(const SourceOp& op, std::size_t first) {
  Results bundles;
  for (std::size_t i = first; i < op.operation().num_operands(); ++i) {
    bundles.push_back(op.lowerer().lookup(op.operation().operand(i)));
  }
  return bundles;
}

Term sole_element(const Bundle& bundle, DType dtype) {
  if (bundle.terms.size() != 1) refuse("its condition is not a tensor");
  return cast(to_scalar(bundle.terms.front()), dtype);
}

Term first_operand_as(const SourceOp& op, DType dtype) {
  return sole_element(op.lowerer().lookup(op.operation().operand(0)), dtype);
}

/// A branch must make what it yields, and opset 13 has no Identity on sequences.
Term own_copy(Graph& g, Term term) {
  if (g.opset() != 13 || !term.is_sequence()) return term;
  return apply("SequenceErase", append(term, g.constant(0, term.dtype())));
}

Results lower_if(Graph& g, const SourceOp& op) {
  const Operation& branch = op.operation();
  if (branch.num_results() == 0) return {};
  const auto lower_region = [&](std::size_t index) {
    Terms yielded = joined(op.lowerer().lower_block(branch.body(index)));
    for (Term& term : yielded) {
      term = own_copy(g, term);
    }
    return yielded;
  };
  const Terms terms = g.branch(
      first_operand_as(op, DType::Bool), [&] { return lower_region(0); },
      [&] { return lower_region(1); });
  return regrouped(terms, branch.results());
}

/// A variable that a loop is the first to set starts as a constant that nothing reads, of any rank
/// and dtype. ONNX wants those of the later values.
Results initial_values(const SourceOp& op) {
  Results initial = operands_from(op, 1);
  const Block& body = op.operation().body();
  for (std::size_t i = 0; i < initial.size(); ++i) {
    const Value* next = body.last_op()->operand(i + 1);
    if (!next) refuse("its body leaves a value out");
    const auto* later = next->type().get_if<TensorType>();
    Terms& terms = initial[i].terms;
    if (!later || body.argument(i)->has_uses() || terms.size() != 1 || !terms[0].real()) continue;
    terms[0] = reshape(cast(terms[0], later->dtype), Ints(later->dims.size(), 1));
  }
  return initial;
}

Results lower_while(Graph& g, const SourceOp& op) {
  const Operation& loop = op.operation();
  if (loop.num_results() == 0) return {};
  const auto trip = [&](Term, const Terms& carried) {
    const Results arguments = regrouped(carried, loop.body().arguments());
    const Results yielded = op.lowerer().lower_block(loop.body(), arguments);
    if (yielded.empty()) refuse("its body yields no condition");
    return Trip{.next = joined({yielded.begin() + 1, yielded.end()}),
                .go_on = sole_element(yielded.front(), DType::Bool)};
  };
  const Term starts = first_operand_as(op, DType::Bool);
  return regrouped(g.loop(Term(), starts, joined(initial_values(op)), trip), loop.results());
}

/// Only the forward block matters for inference.
Results lower_pylayer(Graph&, const SourceOp& op) {
  const Block& forward = op.operation().body();
  const bool takes_operands = !forward.arguments().empty();
  return op.lowerer().lower_block(forward, takes_operands ? operands_from(op, 0) : Results{});
}

Results lower_select_input(Graph& g, const SourceOp& op) {
  const Term choice = first_operand_as(op, DType::I32);
  const Results options = operands_from(op, 1);
  if (options.empty()) refuse("it has nothing to select from");
  Terms chosen = options.front().terms;
  for (std::size_t i = 1; i < options.size(); ++i) {
    chosen = g.branch(choice == i, [&] { return options[i].terms; }, [&] { return chosen; });
  }
  return {chosen};
}

/// The results that are not selected are never read, so they may as well hold the value too.
Results lower_select_output(Graph&, const SourceOp& op) {
  return Results(op.operation().num_results(), op.lowerer().lookup(op.operation().operand(1)));
}

}  // namespace

HookTable<Lowering> control_flow_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"branch", lower_if},
      {"loop", lower_while},
      {"pylayer", lower_pylayer},
      {"select_input", lower_select_input},
      {"select_output", lower_select_output},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
