#pragma once

#include <string_view>
#include <vector>

#include "rewrite/hooks.h"

namespace pirkit::onnx {

/// Where a runtime departs from the specification, or from what Paddle computes. The hooks avoid
/// each form that a quirk makes wrong.
struct Quirks {
  /// It holds float64 as float32 and int64 in 32 bits, and takes integers through floats.
  bool computes_in_32_bits = false;
  /// It multiplies by the reciprocal, which may lose the last bit.
  bool divides_inexactly = false;
  /// TopK does not keep equal elements in their order.
  bool sorts_unstably = false;
  /// It takes a dynamic size of a loop's value for 0, unless it is written as -1.
  bool wants_negative_sizes = false;
  bool has_no_loops = false;
  /// It takes each static size of a loop's initial value for that of every trip.
  bool keeps_initial_sizes = false;
  /// It runs a loop in the memory of the values that the loop reads and gives.
  bool loops_share_memory = false;
  /// Likewise for a branch. There it also forgets that it holds an image's channels in blocks.
  bool branches_share_memory = false;
  /// If a loop's body gives one tensor twice, it mixes up the results when it drops an unread one.
  bool confuses_equal_loop_results = false;
  /// It may reuse the memory of a branch's result before that is read.
  bool loses_branch_results = false;
  /// It fuses a node into the next although its result is an output.
  bool loses_shared_outputs = false;
  /// It swaps a Squeeze with the node after it, which keeps its name if it gives an output.
  bool moves_squeezes = false;
  /// It reads an empty initializer as a tensor of rank 0.
  bool loses_sizes_of_empty_constants = false;
  /// It makes a layer of some constants, and then fails on the next node that reads one.
  bool reads_a_constant_once = false;
  /// NonMaxSuppression drops a box whose overlap equals the threshold.
  bool suppresses_at_threshold = false;
  /// NonMaxSuppression takes a batch of one.
  bool suppresses_one_group = false;
  /// It fails on a node whose operands are all constants, and on a constant of bools.
  bool computes_no_constants = false;
  bool needs_every_input_read = false;
  /// No input can be uint8.
  bool takes_no_bytes = false;
  /// A tensor is one item of a batch, so the first size of each is 1.
  bool has_no_batch_axis = false;
  /// A Cast to int64 gives a type of its own for sizes, which few nodes and no output may have.
  bool casts_int64_to_sizes = false;
  /// It has no tensors whose rank varies from run to run.
  bool needs_static_ranks = false;
  /// ReduceSum and ReduceProd take integers through a double, which does not hold an int64.
  bool computes_integers_in_double = false;
  /// Range counts its steps in double or in integers, and so finds another number than Paddle does.
  bool miscounts_float_ranges = false;
  /// It crashes when it fuses a Transpose of the first axis into a float16 MatMul.
  bool misfuses_half_products = false;
  /// Where it knows the shape that a Reshape gives, it fuses the reshapes of the sizes into that.
  bool misfuses_computed_reshapes = false;
  /// A cubic Resize that shrinks fails after a Transpose, or misplaces a lone sample.
  bool cubic_resize_only_enlarges = false;
  /// GridSample takes a coordinate that overflows an integer for one inside the image.
  bool grid_coordinates_overflow = false;
  /// In float32, DFT is off by up to 1e-3 unless the size is a power of two.
  bool has_inexact_dft = false;
  /// LSTM and GRU accept float64, and then fail.
  bool recurrent_float64_fails = false;
  /// The scatters move 16-bit floats, but do not combine them.
  bool scatters_only_move_halves = false;
  /// It fuses QuantizeLinear and DequantizeLinear with the layers beside them, into integer kernels
  /// that round or saturate.
  bool fuses_into_integer_kernels = false;
  /// From opset 21 on, it garbles an int8 zero point that it copies past a pool.
  bool garbles_zero_points = false;
  /// A result that nothing reads can corrupt another tensor. See unread_results.h.
  bool misplaces_unread_results = false;
};

inline constexpr int kLowestOpset = 11;
inline constexpr int kDefaultOpset = 17;
inline constexpr int kHighestOpset = 28;

/// One runtime of ONNX models.
struct Profile {
  std::string_view runtime;  ///< For messages: "ONNX Runtime".
  /// The keyword of the clauses that say how it departs from the default export, and the hooks that
  /// they may name besides the shared ones.
  std::string_view keyword;
  std::vector<RewriteTable> rewrites = {};
  int highest_opset = kHighestOpset;
  /// Those in which it computes. If empty, all in which ONNX Runtime does.
  std::vector<DType> dtypes = {};
  /// Whether it converts a model for one size of each input.
  bool needs_fixed_sizes = false;
  /// Of the tensors that it computes.
  std::int64_t least_rank = 0;
  std::int64_t most_rank = kEnd;
  Quirks quirks = {};
};

}  // namespace pirkit::onnx
