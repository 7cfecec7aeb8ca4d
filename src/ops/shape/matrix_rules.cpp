// Matrix products and linear algebra.

#include <algorithm>
#include <map>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

Dims batch_of(const Dims& dims) {
  return subrange(dims, 0, dims.size() - std::min<std::size_t>(dims.size(), 2));
}

Dims matrix_product(Dims left, Dims right, bool transposes_left, bool transposes_right) {
  if (left.empty() || right.empty()) fail_invalid("a factor has rank 0");
  if (transposes_left && left.size() > 1) std::swap(left.back(), left.end()[-2]);
  if (transposes_right && right.size() > 1) std::swap(right.back(), right.end()[-2]);
  agreed(left.back(), right.size() > 1 ? right.end()[-2] : right[0], "inner sizes");
  Dims dims = broadcast_dims(batch_of(left), batch_of(right));
  if (left.size() > 1) dims.push_back(left.end()[-2]);
  if (right.size() > 1) dims.push_back(right.back());
  return dims;
}

/// `matmul(x, y, transpose x, transpose y)`
ValueShape matmul(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  return ValueShape::tensor(
      x.dtype, matrix_product(x.dims, query.tensor(1).dims, query.flag(2), query.flag(3)));
}

/// Each factor is a matrix whose rows are made of the number of axes given.
ValueShape flat_matmul(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const ValueShape& y = query.tensor(1);
  const std::size_t x_axes = query.axis(2, x);
  const std::size_t y_axes = query.axis(3, y);
  agreed(product(subrange(x.dims, x_axes)), product(subrange(y.dims, 0, y_axes)), "inner sizes");
  return ValueShape::tensor(x.dtype,
                            concatenated(subrange(x.dims, 0, x_axes), subrange(y.dims, y_axes)));
}

ValueShape multi_dot(const ShapeQuery& query) {
  const std::vector<ValueShape>& factors = query.tensors(0);
  Dims dims = factors[0].dims;
  for (const ValueShape& factor : std::span(factors).subspan(1)) {
    dims = matrix_product(dims, factor.dims, false, false);
  }
  return ValueShape::tensor(factors[0].dtype, std::move(dims));
}

ValueShape rnn(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0, 3);
  const Dim width = query.integer("hidden_size") * (query.flag("is_bidirec") ? 2 : 1);
  return ValueShape::tensor(x.dtype, {x.dims[0], x.dims[1], width});
}

/// The shape of a batch of matrices, which must be square.
ValueShape square_matrices(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  agreed(x.dims.end()[-2], x.dims.back(), "the sides");
  return shaped_like(x);
}

ValueShape determinant(const ShapeQuery& query) {
  const ValueShape x = square_matrices(query);
  return ValueShape::tensor(x.dtype, batch_of(x.dims));
}

ValueShape sign_and_determinant(const ShapeQuery& query) {
  ValueShape out = determinant(query);
  out.dims.insert(out.dims.begin(), 2);
  return out;
}

/// The singular values or the eigenvalues, which are real.
ValueShape spectrum(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  const Dim count = min(x.dims.back(), x.dims.end()[-2]);
  return ValueShape::tensor(real_part(x.dtype), concatenated(batch_of(x.dims), {count}));
}

/// The same from `svdvals`, whose kernel merges the axes of the batch.
ValueShape spectrum_by_rows(const ShapeQuery& query) {
  ValueShape out = spectrum(query);
  if (out.rank() > 2) out.dims = {product(batch_of(query.tensor(0).dims)), out.dims.back()};
  return out;
}

/// `singular_vectors(x, full_matrices)`: the left ones as the first result, and else the right.
ValueShape singular_vectors(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  const bool are_left = query.result_index() == 0;
  const Dim& length = are_left ? x.dims.end()[-2] : x.dims.back();
  const Dim count = query.flag(1) ? length : spectrum(query).dims.back();
  return ValueShape::tensor(
      x.dtype,
      concatenated(batch_of(x.dims), are_left ? Dims{length, count} : Dims{count, length}));
}

/// `solve(matrices, right-hand sides)`
ValueShape solve(const ShapeQuery& query) {
  const ValueShape matrices = square_matrices(query);
  return ValueShape::tensor(matrices.dtype,
                            matrix_product(matrices.dims, query.tensor(1).dims, false, false));
}

/// Like `solve`, but a right-hand side that is shaped like the matrices' rows is a batch of
/// vectors.
ValueShape solve_vectors(const ShapeQuery& query) {
  const ValueShape& matrices = query.tensor_from_rank(0, 2);
  const Dims& sides = query.tensor(1).dims;
  const Dims rows = subrange(matrices.dims, 0, matrices.dims.size() - 1);
  const auto may_agree = [](const Dim& a, const Dim& b) { return !surely_differ(a, b); };
  if (sides.size() < 2 || !std::ranges::equal(sides, rows, may_agree)) return solve(query);
  if (sides != rows && sides.end()[-2] == rows.back()) {
    refuse("whether it solves for vectors or for matrices depends on the batch size");
  }
  return ValueShape::tensor(matrices.dtype, sides);
}

/// The sizes that an einsum's labels stand for.
class Subscripts {
 public:
  void bind(std::string_view labels, const Dims& dims) {
    const std::size_t dots = labels.find(kEllipsis);
    const bool has_dots = dots != std::string_view::npos;
    const std::size_t named = labels.size() - (has_dots ? kEllipsis.size() : 0);
    if (has_dots ? named > dims.size() : named != dims.size()) {
      fail_invalid("the equation does not fit an operand of rank {}", dims.size());
    }
    std::size_t axis = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (i == dots) {
        const std::size_t end = axis + dims.size() - named;
        unnamed_ = broadcast_dims(unnamed_, subrange(dims, axis, end));
        axis = end;
        i += kEllipsis.size() - 1;
        continue;
      }
      Label& label = labels_[labels[i]];
      label.size = broadcast_dims({label.size}, {dims[axis++]})[0];
      ++label.uses;
    }
  }

  Dims sizes_of(std::string_view labels) const {
    Dims dims;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (labels.substr(i).starts_with(kEllipsis)) {
        dims = concatenated(std::move(dims), unnamed_);
        i += kEllipsis.size() - 1;
        continue;
      }
      const auto found = labels_.find(labels[i]);
      if (found == labels_.end()) fail_invalid("the result has a label that no operand has");
      dims.push_back(found->second.size);
    }
    return dims;
  }

  /// Without "->", the result has the labels that occur once, in alphabetical order.
  Dims implied_sizes() const {
    Dims dims = unnamed_;
    for (const auto& [letter, label] : labels_) {
      if (label.uses == 1) dims.push_back(label.size);
    }
    return dims;
  }

 private:
  static constexpr std::string_view kEllipsis = "...";

  struct Label {
    Dim size = 1;
    std::size_t uses = 0;
  };

  std::map<char, Label> labels_;
  Dims unnamed_;
};

ValueShape einsum(const ShapeQuery& query) {
  std::string equation = query.text("equation");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::string_view inputs = std::string_view(equation).substr(0, arrow);
  Subscripts subscripts;
  for (const ValueShape& operand : query.tensors(0)) {
    const std::string_view labels = inputs.substr(0, inputs.find(','));
    subscripts.bind(labels, operand.dims);
    inputs.remove_prefix(std::min(labels.size() + 1, inputs.size()));
  }
  Dims dims = arrow == std::string::npos ? subscripts.implied_sizes()
                                         : subscripts.sizes_of(equation.substr(arrow + 2));
  return ValueShape::tensor(query.tensors(0)[0].dtype, std::move(dims));
}

}  // namespace

HookTable<ShapeRule> matrix_rules() {
  return {
      {"determinant", determinant},
      {"einsum", einsum},
      {"flat_matmul", flat_matmul},
      {"matmul", matmul},
      {"multi_dot", multi_dot},
      {"rnn", rnn},
      {"sign_and_determinant", sign_and_determinant},
      {"singular_vectors", singular_vectors},
      {"spectrum", spectrum},
      {"spectrum_by_rows", spectrum_by_rows},
      {"solve", solve},
      {"solve_vectors", solve_vectors},
      {"square_matrices", square_matrices},
  };
}

}  // namespace pirkit
