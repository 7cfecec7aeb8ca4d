// Finding the best sequence of tags or tokens.

#include <array>

#include "convert/onnx/hooks/selection.h"
#include "convert/onnx/lowerer.h"

namespace pirkit::onnx {
namespace {

/// A linear-chain CRF with D tags, over B sequences of up to T steps.
struct Chain {
  Term emissions;    ///< [B, T, D]
  Term lengths;      ///< [B]
  Term transitions;  ///< [D, D], from a row's tag to a column's.
  Term start = {};   ///< [D], added at the first step if it exists.
  Term stop = {};    ///< [D], added at the last step if it exists.
};

struct BestPaths {
  Term scores;  ///< [B]
  Term tags;    ///< [B, steps], 0 past the end of a sequence.
};

Term best_along(Term x, std::int64_t axis) {
  return apply("ArgMax", x, {{"axis", axis}, {"keepdims", 0}});
}

Term pick(Term table, Term positions) {
  return table.graph().op("GatherElements", {table, positions}, {{"axis", 1}});
}

/// Calls `step` for each time from the last to the first, and stacks what it gives in time order.
Term trace_back(Term steps, Term last, FunctionRef<Trip(Term time, Term current)> step) {
  const Term final_time = steps - 1;
  const auto trip = [&](Term number, const Terms& carried) {
    return step(final_time - number, assume(carried[0], last.dims()));
  };
  return narrow(steps.graph().loop(steps, Term(), {last}, trip)[1], 0, -1, kBeforeStart, -1);
}

BestPaths viterbi(const Chain& chain, Term steps) {
  Graph& g = steps.graph();
  const Term emissions = transpose(chain.emissions, {1, 0, 2});
  const Term lengths = unsqueeze(chain.lengths, {1});
  const Term same_tags = g.range(0, dim(emissions, 2));

  // At the first step and past its end, a sequence stands still and each tag points to itself.
  const auto advance = [&](Term time, const Terms& carried) {
    const Term moves = time > 0 && time < lengths;
    const Term options = unsqueeze(carried[0], {2}) + chain.transitions;
    const Term best = reduce_max(options, {1}) + gather(emissions, time);
    return Trip{.next = {where(moves, best, carried[0])},
                .stacked = {where(moves, best_along(options, 1), same_tags)}};
  };
  const Term first = gather(emissions, 0);
  const Terms forward =
      g.loop(steps, Term(), {chain.start.exists() ? first + chain.start : first}, advance);
  const Term totals =
      chain.stop.exists() ? forward[0] + where(lengths > 0, chain.stop, 0) : forward[0];

  const Term tags =
      trace_back(steps, unsqueeze(best_along(totals, 1), {1}), [&](Term time, Term tag) {
        return Trip{.next = {pick(gather(forward[1], time), tag)},
                    .stacked = {where(time < lengths, tag, 0)}};
      });
  return {reduce_max(totals, {1}), transpose(squeeze(tags, {2}), {1, 0})};
}

Results lower_viterbi_decode(Graph&, const SourceOp& op) {
  Chain chain = {op["potentials"], cast(flatten(op["lengths"]), DType::I64),
                 op["transition_params"]};
  if (op.flag("include_bos_eos_tag")) {
    chain.start = gather(chain.transitions, -1);
    chain.stop = gather(chain.transitions, -2);
  }
  const BestPaths best = viterbi(chain, reduce_max(chain.lengths, {0}));
  return {best.scores, best.tags};
}

/// With labels, the result is 1 where the path has them.
Results lower_crf_decoding(Graph& g, const SourceOp& op) {
  const bool is_padded = op.has("length");
  const Term emissions = is_padded ? op["emission"] : unsqueeze(op["emission"], {0});
  const Term steps = dim(emissions, 1);
  const Term lengths = is_padded ? cast(flatten(op["length"]), DType::I64) : g.ints({steps});
  const Term weights = op["transition"];
  const Chain chain = {emissions, lengths, narrow(weights, 0, 2, kEnd), gather(weights, 0),
                       gather(weights, 1)};
  Term tags = viterbi(chain, steps).tags;
  if (op.has("label")) {
    const Term is_inside = g.range(0, steps) < unsqueeze(lengths, {1});
    tags = cast(is_inside && tags == reshape(op["label"], shape_of(tags)), DType::I64);
  }
  return {is_padded ? tags : reshape(tags, {-1, 1})};
}

Results lower_gather_tree(Graph& g, const SourceOp& op) {
  const Term ids = op["ids"];
  const Term beams = expand(cast(g.range(0, dim(ids, 2)), op["parents"].dtype()), shape_of(ids, 1));
  return {trace_back(dim(ids, 0), beams, [&](Term time, Term beam) {
    return Trip{.next = {pick(gather(op["parents"], time), beam)},
                .stacked = {pick(gather(ids, time), beam)}};
  })};
}

/// Which of `tokens` [B, T] are neither blank nor a repetition.
Term is_spoken(const SourceOp& op, Term tokens) {
  const Term is_token = tokens != op.integer("blank");
  if (!op.flag("merge_repeated")) return is_token;
  return is_token && tokens != narrow(pad(tokens, {0, 1}, {0, 0}, -1), 1, 0, -1);
}

Results lower_ctc_align(Graph& g, const SourceOp& op) {
  if (!op.has("input_length")) {
    // The result is a single -1 if nothing is left of any sequence.
    const Term count = op.lowerer().sequence_count(op.operation().operand(0));
    const Term tokens = reshape(op["input"], {count.exists() ? Input(count) : Input(1), -1});
    const Term spoken = positions_of(is_spoken(op, tokens));
    const Term padded = pad(gather(flatten(tokens), spoken), {0}, {1}, -1);
    return {unsqueeze(narrow(padded, 0, 0, maximum(dim(spoken, 0), 1)), {1})};
  }
  const Term tokens = op["input"];
  const Term times = g.range(0, dim(tokens, 1));
  const Term spoken = is_spoken(op, tokens) && times < reshape(op["input_length"], {-1, 1});
  const Term order = largest(cast(spoken, DType::F32), dim(tokens, 1)).indices;
  const Term counts = unsqueeze(count_true(spoken), {1});
  return {where(times < counts, pick(tokens, order), op.integer("padding_value")),
          cast(counts, tokens.dtype())};
}

}  // namespace

HookTable<Lowering> decoding_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"viterbi_decode", lower_viterbi_decode},
      {"crf_decoding", lower_crf_decoding},
      {"gather_tree", lower_gather_tree},
      {"ctc_align", lower_ctc_align},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
