// Singular values and eigenvalues, and what is built on them, by Jacobi's method.
//
// The sign of a singular vector or an eigenvector is free. Here its first element is real and not
// positive; for singular vectors that is said of the left one. LAPACK follows no such rule.

#include <limits>

#include "decompose/detection/selection.h"
#include "decompose/math/matrices.h"
#include "decompose/tensors/diagonals.h"
#include "decompose/tensors/sorting.h"

namespace pirkit {
namespace {

/// About ten sweeps are enough for any matrix of finite numbers.
constexpr int kMostSweeps = 40;

double epsilon_of(DType dtype) {
  const bool is_wide = dtype == DType::F64 || dtype == DType::C128;
  return is_wide ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
}

Expr at_full_precision(Expr x) {
  if (widest_float(x) != DType::F64) return x;
  return cast(x, is_complex(x.dtype()) ? DType::C128 : DType::F64);
}

/// `x` with the precision of `original`.
Expr rounded_like(Expr x, Expr original) {
  return cast(x, is_complex(x.dtype()) ? original.dtype() : real_part(original).dtype());
}

/// The Frobenius norm of each matrix, or 1 for one of zeros.
Expr norm_or_one(Expr matrices) {
  const Expr norm = sqrt(reduce_sum(squared_lengths(matrices), {-1}, true));
  return where(norm == 0, 1, norm);
}

/// The unitary V that makes the columns of `matrices` times V orthogonal. A round turns each column
/// against one other, and a sweep has as many rounds as it takes for all pairs to meet.
Expr orthogonalizing_rotation(Expr matrices) {
  ExprBuilder& b = matrices.builder();
  const Expr count = dim(matrices, -1);
  const Expr columns = positions(matrices, -1);
  const double tolerance = 4 * epsilon_of(matrices.dtype());
  const auto round = [&](Expr number, const Exprs& carried) {
    const Expr partners = (number + count - columns) % count;
    const Expr own = squared_lengths(carried[0]);
    const Expr other = gather(own, partners, -1);
    const Expr product =
        reduce_sum(carried[0] * conjugate(gather(carried[0], partners, -1)), {-2}, true);
    const Expr size = squared_lengths(product);
    // Columns that have shrunk to rounding errors never get orthogonal.
    const Expr turns = partners != columns && size > own * other * (tolerance * tolerance) &&
                       minimum(own, other) > tolerance * tolerance;
    const Expr gap = other - own;
    const Expr reach = where(turns, abs(gap) + sqrt(gap * gap + size * 4), 1);
    const Expr is_shorter = gap > 0 || (gap == 0 && columns < partners);
    const Expr tangent = product * (where(turns, 2 / reach, 0) * where(is_shorter, 1, -1));
    const Expr cosine = 1 / sqrt(squared_lengths(tangent) + 1);
    const auto turned = [&](Expr x) { return (x - gather(x, partners, -1) * tangent) * cosine; };
    return Exprs{turned(carried[0]), turned(carried[1]), carried[2] + count_true(flatten(turns))};
  };
  const auto sweep = [&](Expr, const Exprs& carried) {
    const Exprs done = for_each_column(count, {carried[0], carried[1], b.index(0)}, round);
    return Trip{{done[0], done[1]}, done[2] > 0};
  };
  const Exprs initial = {matrices / norm_or_one(matrices), identities(matrices, count, count)};
  return b.loop(kMostSweeps, Expr(), initial, sweep)[1];
}

/// The columns that `order` names, which is a row for each matrix.
Expr columns_in_order(Expr matrices, Expr order) {
  return take_along(matrices, expand(order, {shape_of(matrices, 0, -1), dim(order, -1)}), -1);
}

/// Each number divided by its magnitude; 1 for 0.
Expr phase_of(Expr x) {
  const Expr size = abs(x);
  return where(size == 0, 1, x / where(size == 0, 1, size));
}

/// What each column is multiplied by, to make its first element real and not positive.
Expr conventional_signs(Expr vectors) {
  return -conjugate(phase_of(narrow(vectors, -2, 0, 1)));
}

struct Svd {
  Expr u;
  Expr s;  ///< A row.
  Expr v;
};

/// The columns of U are those of A V, at unit length. A QR factorisation also gives the ones that
/// have no length.
Svd tall_svd(Expr matrices, bool is_full) {
  const Expr rotation = orthogonalizing_rotation(matrices);
  const Expr count = shorter_side(matrices);
  const Expr lengths = sqrt(squared_lengths(matmul(matrices, rotation)));
  const Ranked sorted = stable_top_k(lengths, dim(matrices, -1), -1, true);
  const Expr v = columns_in_order(rotation, sorted.indices);
  const Householder factored(matmul(matrices, narrow(v, -1, 0, count)));
  const Expr q = factored.q(is_full ? dim(matrices, -2) : count);
  const Expr diagonal =
      reduce_sum(where(diagonal_offsets(factored.r) == 0, factored.r, 0), {-2}, true);
  const Expr u =
      concat({narrow(q, -1, 0, count) * phase_of(diagonal), narrow(q, -1, count, kEnd)}, -1);
  return {u, narrow(sorted.values, -1, 0, count), is_full ? v : narrow(v, -1, 0, count)};
}

Svd svd_of(Expr matrices, bool is_full) {
  // Either way is right, but the work grows with the square of the number of columns.
  const bool is_wide = matrices.size(-2) != kDynamic &&
                       (matrices.size(-1) == kDynamic || matrices.size(-1) > matrices.size(-2));
  if (!is_wide) return tall_svd(matrices, is_full);
  const Svd of_adjoint = tall_svd(adjoint(matrices), is_full);
  return {of_adjoint.v, of_adjoint.s, of_adjoint.u};
}

Exprs decompose_svd(const OpView& op) {
  const Expr x = op["x"];
  const auto [u, s, v] = svd_of(at_full_precision(x), op.flag("full_matrices"));
  const Expr values = rounded_like(squeeze(s, {-2}), x);
  const Expr count = shorter_side(x);
  const Expr signs = conventional_signs(narrow(u, -1, 0, count));
  const auto with_signs = [&](Expr vectors) {
    return concat({narrow(vectors, -1, 0, count) * signs, narrow(vectors, -1, count, kEnd)}, -1);
  };
  return {rounded_like(with_signs(u), x), values, rounded_like(adjoint(with_signs(v)), x)};
}

Expr singular_values(Expr x) {
  return x.builder().results("svd", {x})[1];
}

/// Paddle's kernel merges the axes of the batch.
Exprs decompose_svdvals(const OpView& op) {
  const Expr values = singular_values(op["x"]);
  return {values.rank() > 2 ? merge_axes(values, 0, values.rank() - 1) : values};
}

/// The Hermitian matrices of which `x` holds one triangle.
Expr hermitian_from(Expr x, bool is_upper) {
  const Expr offsets = diagonal_offsets(x);
  const Expr mirrored = where(is_upper ? offsets > 0 : offsets < 0, x, adjoint(x));
  return where(offsets == 0, cast(real_part(x), x.dtype()), mirrored);
}

/// A shift makes all eigenvalues positive. The eigenvectors are then the singular vectors.
Exprs decompose_eigh(const OpView& op) {
  const Expr x = op["x"];
  const bool is_upper = op.text(op.is("eigh") ? "UPLO" : "uplo") == "U";
  const Expr matrices = hermitian_from(at_full_precision(x), is_upper);
  const Expr shift = identities(matrices, dim(x, -1), dim(x, -1)) * (norm_or_one(matrices) * 2);
  const Expr rotation = orthogonalizing_rotation(matrices + shift);
  const Expr values =
      reduce_sum(real_part(conjugate(rotation) * matmul(matrices, rotation)), {-2}, true);
  const Ranked sorted = stable_top_k(values, dim(x, -1), -1, false);
  const Expr vectors = columns_in_order(rotation, sorted.indices);
  return {rounded_like(squeeze(sorted.values, {-2}), x),
          rounded_like(vectors * conventional_signs(vectors), x)};
}

Exprs decompose_matrix_rank(const OpView& op) {
  const Expr x = op["x"];
  const bool may_be_square = x.size(-1) == x.size(-2) || !is_static({x.size(-1), x.size(-2)});
  if (op.flag("hermitian") && !may_be_square) fail_invalid("a hermitian matrix must be square");
  const Expr values = op.flag("hermitian") ? abs(apply("eigvalsh", x)) : singular_values(x);
  const auto per_matrix = [&](Expr given) { return unsqueeze(cast(given, values.dtype()), {-1}); };
  const Expr longer_side = cast(maximum(dim(x, -2), dim(x, -1)), values.dtype());
  const Expr largest = reduce_max(values, {-1}, true);
  const Expr usual = largest * (longer_side * epsilon_of(x.dtype()));
  Expr tolerance;
  if (op.is("matrix_rank_atol_rtol")) {
    const Expr absolute = per_matrix(op["atol"]);
    const Expr relative =
        op.has("rtol") ? per_matrix(op["rtol"]) * largest : where(absolute > 0, 0, usual);
    tolerance = maximum(absolute, relative);
  } else if (op.has("atol_tensor")) {
    tolerance =
        maximum(per_matrix(op["atol_tensor"]), op.flag("use_default_tol") ? Input(usual) : 0);
  } else {
    tolerance = op.flag("use_default_tol") ? usual : op.scalar("tol", values.dtype());
  }
  return {reduce_sum(cast(values > tolerance, DType::I64), {-1})};
}

/// The least-squares solution of minimum norm. The driver decides which of the other results are
/// empty.
Exprs decompose_lstsq(const OpView& op) {
  ExprBuilder& b = op.builder();
  const std::string& driver = op.text("driver");
  const Expr x = at_full_precision(op["x"]);
  const Expr y = at_full_precision(op["y"]);
  const auto [u, s, v] = svd_of(x, false);
  const Expr rcond = driver == "gels" ? b.constant(0, s.dtype()) : op.scalar("rcond", s.dtype());
  const Expr counts =
      s > narrow(s, -1, 0, 1) * where(rcond < 0, epsilon_of(op["x"].dtype()), rcond);
  const Expr solution = matmul(v * where(counts, 1 / s, 0), matmul(adjoint(u), y));

  const Expr nothing = b.full({0}, 0, s.dtype());
  const Expr is_tall = dim(x, -2) > dim(x, -1);
  const Expr squares = squeeze(squared_lengths(matmul(x, solution) - y), {-2});
  const Expr are_given = is_tall && count_true(flatten(!counts)) == 0;
  Expr residuals = narrow(squares, 0, 0, where(are_given, dim(squares, 0), 0));
  if (is_tall.integer() == 0) residuals = nothing;
  const bool gives_values = driver == "gelsd" || driver == "gelss";
  // Paddle's releases differ on the residuals of "gelsy" and on the dtype of no rank.
  return {rounded_like(solution, op["x"]),
          driver == "gelsy" ? Expr() : rounded_like(residuals, op["x"]),
          driver == "gels" ? Expr() : reduce_sum(cast(counts, DType::I32), {-2, -1}),
          rounded_like(gives_values ? squeeze(s, {-2}) : nothing, op["x"])};
}

}  // namespace

RewriteTable spectra_decompositions() {
  return {
      {"svd", decompose_svd},     {"svdvals", decompose_svdvals},
      {"eigh", decompose_eigh},   {"matrix_rank", decompose_matrix_rank},
      {"lstsq", decompose_lstsq},
  };
}

}  // namespace pirkit
