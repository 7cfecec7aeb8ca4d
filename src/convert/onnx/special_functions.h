#pragma once

// Functions that ONNX lacks, to the working precision of their operands.

#include "convert/onnx/term.h"

namespace pirkit::onnx {

/// Paddle's transcendental functions take integers as float32.
Term as_real(Term x);

Term log1p(Term x);
Term expm1(Term x);
Term atan2(Term y, Term x);
Term is_negative(Term x);  ///< True of -0 too.

// These take and give float64.
Term erf_float64(Term x);
Term erfinv_float64(Term x);
Term lgamma_float64(Term x);
Term digamma_float64(Term x);
/// The modified Bessel function of order 0 or 1, times exp(-|x|).
Term scaled_bessel_float64(Term x, int order);

}  // namespace pirkit::onnx
