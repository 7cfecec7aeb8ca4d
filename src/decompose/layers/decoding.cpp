// Finding the best sequence of tags or tokens.

#include "decompose/layers/decoding.h"

#include "decompose/detection/selection.h"
#include "decompose/families.h"

namespace pirkit {
namespace {

/// A linear-chain CRF with D tags, over B sequences of up to T steps.
struct Chain {
  Expr emissions;    ///< [B, T, D]
  Expr lengths;      ///< [B]
  Expr transitions;  ///< [D, D], from a row's tag to a column's.
  Expr start = {};   ///< [D], added at the first step if it exists.
  Expr stop = {};    ///< [D], added at the last step if it exists.
};

struct BestPaths {
  Expr scores;  ///< [B]
  Expr tags;    ///< [B, steps], 0 past the end of a sequence.
};

/// Calls `step` for each time from the last to the first, and stacks what it gives in time order.
Expr trace_back(Expr steps, Expr last, FunctionRef<Trip(Expr time, Expr current)> step) {
  const Expr final_time = steps - 1;
  const auto trip = [&](Expr number, const Exprs& carried) {
    return step(final_time - number, carried[0]);
  };
  return flip(steps.builder().loop(steps, Expr(), {last}, trip)[1], {0});
}

BestPaths viterbi(const Chain& chain, Expr steps) {
  ExprBuilder& b = steps.builder();
  const Expr emissions = transpose(chain.emissions, {1, 0, 2});
  const Expr lengths = unsqueeze(chain.lengths, {1});
  const Expr same_tags = positions(emissions, 2);

  // At the first step and past its end, a sequence stands still and each tag points to itself.
  const auto advance = [&](Expr time, const Exprs& carried) {
    const Expr moves = time > 0 && time < lengths;
    const Expr options = unsqueeze(carried[0], {2}) + chain.transitions;
    const Expr best = reduce_max(options, {1}) + gather(emissions, time);
    return Trip{.next = {where(moves, best, carried[0])},
                .stacked = {where(moves, argmax(options, 1), same_tags)}};
  };
  const Expr first = gather(emissions, 0);
  const Exprs forward =
      b.loop(steps, Expr(), {chain.start.exists() ? first + chain.start : first}, advance);
  const Expr totals =
      chain.stop.exists() ? forward[0] + where(lengths > 0, chain.stop, 0) : forward[0];

  const Expr tags = trace_back(steps, unsqueeze(argmax(totals, 1), {1}), [&](Expr time, Expr tag) {
    return Trip{.next = {take_along(gather(forward[1], time), tag, 1)},
                .stacked = {where(time < lengths, tag, 0)}};
  });
  return {reduce_max(totals, {1}), transpose(squeeze(tags, {2}), {1, 0})};
}

Exprs decompose_viterbi_decode(const OpView& op) {
  Chain chain = {op["potentials"], to_index(flatten(op["lengths"])), op["transition_params"]};
  if (op.flag("include_bos_eos_tag")) {
    chain.start = gather(chain.transitions, -1);
    chain.stop = gather(chain.transitions, -2);
  }
  const BestPaths best = viterbi(chain, reduce_max(chain.lengths, {0}));
  return {best.scores, best.tags};
}

/// With labels, the result is 1 where the path has them.
Exprs decompose_crf_decoding(const OpView& op) {
  ExprBuilder& b = op.builder();
  const bool is_padded = op.has("length");
  if (!is_padded) require_one_sequence(b);
  const Expr emissions = is_padded ? op["emission"] : unsqueeze(op["emission"], {0});
  const Expr steps = dim(emissions, 1);
  const Expr lengths = is_padded ? to_index(flatten(op["length"])) : b.ints({steps});
  const Expr weights = op["transition"];
  const Chain chain = {emissions, lengths, narrow(weights, 0, 2, kEnd), gather(weights, 0),
                       gather(weights, 1)};
  Expr tags = viterbi(chain, steps).tags;
  if (op.has("label")) {
    const Expr is_inside = b.range(0, steps) < unsqueeze(lengths, {1});
    tags = to_index(is_inside && tags == reshape(op["label"], shape_of(tags)));
  }
  return {is_padded ? tags : reshape(tags, {-1, 1})};
}

Exprs decompose_gather_tree(const OpView& op) {
  const Expr ids = op["ids"];
  const Expr beams = expand(cast(positions(ids, 2), op["parents"].dtype()), shape_of(ids, 1));
  return {trace_back(dim(ids, 0), beams, [&](Expr time, Expr beam) {
    return Trip{.next = {take_along(gather(op["parents"], time), beam, 1)},
                .stacked = {take_along(gather(ids, time), beam, 1)}};
  })};
}

/// Which of `tokens` [B, T] are neither blank nor a repetition.
Expr is_spoken(const OpView& op, Expr tokens) {
  const Expr is_token = tokens != op.integer("blank");
  if (!op.flag("merge_repeated")) return is_token;
  return is_token && tokens != narrow(pad(tokens, {0, 1}, {0, 0}, -1), 1, 0, -1);
}

Exprs decompose_ctc_align(const OpView& op) {
  if (!op.has("input_length")) return {align_sequences(op, 1)};
  const Expr tokens = op["input"];
  const Expr times = positions(tokens, 1);
  const Expr spoken = is_spoken(op, tokens) && times < reshape(op["input_length"], {-1, 1});
  const Expr order = largest(cast(spoken, DType::F32), dim(tokens, 1)).indices;
  const Expr counts = unsqueeze(count_true(spoken), {1});
  return {where(times < counts, take_along(tokens, order, 1), op.integer("padding_value")),
          cast(counts, tokens.dtype())};
}

}  // namespace

Expr align_sequences(const OpView& op, const Input& count) {
  require_one_sequence(op.builder());
  // The result is a single -1 if nothing is left of any sequence.
  const Expr tokens = reshape(op["input"], {count, -1});
  const Expr spoken = positions_of(is_spoken(op, tokens));
  const Expr padded = pad(gather(flatten(tokens), spoken), {0}, {1}, -1);
  return unsqueeze(narrow(padded, 0, 0, maximum(dim(spoken, 0), 1)), {1});
}

RewriteTable decoding_decompositions() {
  return {
      {"viterbi_decode", decompose_viterbi_decode},
      {"crf_decoding", decompose_crf_decoding},
      {"gather_tree", decompose_gather_tree},
      {"ctc_align", decompose_ctc_align},
  };
}

}  // namespace pirkit
