#pragma once

#include <string_view>

namespace pirkit::onnx {

/// Where a runtime departs from the specification, or from what Paddle computes. The hooks avoid
/// each form that a quirk makes wrong.
struct Quirks {
  /// ReduceSum and ReduceProd take integers through a double, which does not hold an int64. So
  /// does Pow.
  bool computes_integers_in_double = false;
  /// Range counts its steps in double, and so can find one more than Paddle does.
  bool counts_range_in_double = false;
  /// It fuses a Transpose into a MatMul, and then gets a product with a vector wrong.
  bool misfuses_vector_products = false;
  /// It crashes when it fuses a Transpose of the first axis into a float16 MatMul.
  bool misfuses_half_products = false;
  /// It moves transposes through a cubic Resize, and then cannot shrink with it.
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
};

/// One runtime of ONNX models.
struct Profile {
  std::string_view runtime;  ///< For messages: "ONNX Runtime".
  /// The keyword of the clauses that list its kernels. An op without one runs as specified.
  std::string_view kernels;
  Quirks quirks;
};

}  // namespace pirkit::onnx
