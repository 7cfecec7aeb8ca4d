#include "decompose/math/linear_algebra.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

#include "decompose/gradients/sweep.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// Paddle's default for the axis of `cross`: the first one of size 3.
constexpr std::int64_t kFirstAxisOfThree = 9;

Exprs decompose_cross(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  std::int64_t axis = op.integer("axis");
  if (axis == kFirstAxisOfThree) {
    const auto may_be_three = [](std::int64_t size) { return size == 3 || size == kDynamic; };
    const Ints& dims = x.dims();
    axis = std::ranges::find_if(dims, may_be_three) - dims.begin();
    if (x.size(axis) == kDynamic && std::ranges::count_if(dims, may_be_three) > 1) {
      refuse("which axis is the first of size 3 is known only at run time");
    }
  }
  const Ints next = {1, 2, 0};
  const Ints previous = {2, 0, 1};
  return {gather(x, next, axis) * gather(y, previous, axis) -
          gather(x, previous, axis) * gather(y, next, axis)};
}

Exprs decompose_kron(const OpView& op) {
  const std::int64_t rank = std::max(op["x"].rank(), op["y"].rank());
  const Expr x = with_rank(op["x"], rank);
  const Expr y = with_rank(op["y"], rank);
  Ints even;
  Ints odd;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    even.push_back(2 * axis);
    odd.push_back(2 * axis + 1);
  }
  return {reshape(unsqueeze(x, odd) * unsqueeze(y, even), shape_of(x) * shape_of(y))};
}

/// A tensor with a letter for each axis.
struct Labelled {
  Expr tensor;
  std::string labels;
};

/// An einsum equation with its result spelled out, and letters in the place of each ellipsis.
struct Equation {
  std::string text() const {
    return join(operands, ",", [](const Labelled& each) { return each.labels; }) + "->" + result;
  }

  std::vector<Labelled> operands;
  std::string result;
};

constexpr std::string_view kEllipsis = "...";

std::string unused_letters(std::string_view text, std::int64_t count) {
  std::string letters;
  for (char letter = 'a'; letter <= 'z' && std::ssize(letters) < count; ++letter) {
    if (text.find(letter) == std::string_view::npos) letters += letter;
  }
  if (std::ssize(letters) < count) refuse("its equation has too many axes");
  return letters;
}

/// How many axes of its tensor the ellipsis of `operand` stands for.
std::int64_t ellipsis_rank(const Labelled& operand) {
  if (operand.labels.find(kEllipsis) == std::string::npos) return 0;
  return std::max<std::int64_t>(
      operand.tensor.rank() + std::ssize(kEllipsis) - std::ssize(operand.labels), 0);
}

void replace_ellipsis(std::string& labels, std::string_view letters) {
  const std::size_t place = labels.find(kEllipsis);
  if (place != std::string::npos) labels.replace(place, kEllipsis.size(), letters);
}

/// The ellipsis, and then the letters that occur once, in order.
std::string implicit_result(const std::string& text) {
  std::string result(kEllipsis);
  for (const char letter : std::set<char>(text.begin(), text.end())) {
    if (letter != ',' && letter != '.' && std::ranges::count(text, letter) == 1) result += letter;
  }
  return result;
}

void check_labels(const Equation& equation) {
  std::string all;
  for (const Labelled& operand : equation.operands) {
    if (std::ssize(operand.labels) != operand.tensor.rank())
      refuse("its equation does not fit its operands");
    all += operand.labels;
  }
  const auto is_letter = [](unsigned char label) { return std::isalpha(label) != 0; };
  const auto is_given_once = [&](char label) {
    return all.find(label) != std::string::npos && std::ranges::count(equation.result, label) == 1;
  };
  if (!std::ranges::all_of(all, is_letter) ||
      !std::ranges::all_of(equation.result, is_given_once)) {
    refuse("its equation is malformed");
  }
}

Equation parse_equation(std::string text, const Exprs& tensors) {
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  Equation equation;
  equation.result = arrow == std::string::npos ? implicit_result(text) : text.substr(arrow + 2);
  std::string rest = text.substr(0, arrow) + ',';
  if (std::ranges::count(rest, ',') != std::ssize(tensors))
    refuse("its equation does not fit its operands");

  std::int64_t widest = 0;
  for (const Expr tensor : tensors) {
    const std::size_t comma = rest.find(',');
    equation.operands.push_back({tensor, rest.substr(0, comma)});
    rest.erase(0, comma + 1);
    widest = std::max(widest, ellipsis_rank(equation.operands.back()));
  }
  const std::string letters = unused_letters(text, widest);
  for (Labelled& operand : equation.operands) {
    replace_ellipsis(operand.labels, letters.substr(widest - ellipsis_rank(operand)));
  }
  replace_ellipsis(equation.result, letters);
  check_labels(equation);
  return equation;
}

/// `operand` with one axis for each of `labels`, of size 1 where it has no such label. A label that
/// it has twice takes a diagonal.
Expr arranged(Labelled operand, const std::string& labels) {
  Ints order;
  Ints missing;
  for (const char label : labels) {
    while (std::ranges::count(operand.labels, label) > 1) {
      const auto first = static_cast<std::int64_t>(operand.labels.find(label));
      const auto last = static_cast<std::int64_t>(operand.labels.rfind(label));
      const Expr x = operand.tensor;
      const Expr off_diagonal = along_axis(positions(x, first), first, x.rank()) -
                                along_axis(positions(x, last), last, x.rank());
      operand.tensor = reduce_sum(where(off_diagonal == 0, x, 0), {last});
      operand.labels.erase(last, 1);
    }
  }
  for (std::int64_t axis = 0; axis < std::ssize(labels); ++axis) {
    const std::size_t source = operand.labels.find(labels[axis]);
    if (source == std::string::npos) {
      missing.push_back(axis);
    } else {
      order.push_back(static_cast<std::int64_t>(source));
    }
  }
  return unsqueeze(transpose(operand.tensor, order), missing);
}

bool has_label(const Labelled& operand, char label) {
  return operand.labels.find(label) != std::string::npos;
}

/// `operand` summed over all labels but those in `wanted`, and with each of those once.
Labelled summed_to(const Labelled& operand, const std::string& wanted) {
  std::string kept;
  std::string summed;
  for (const char label : std::set<char>(operand.labels.begin(), operand.labels.end())) {
    (wanted.find(label) == std::string::npos ? summed : kept) += label;
  }
  const Expr x = arranged(operand, kept + summed);
  return {reduce_sum(x, axes_between(std::ssize(kept), x.rank())), kept};
}

/// Contracts two operands as one batched matrix product, keeping the labels in `wanted`.
Labelled contract(Labelled a, Labelled b, const std::string& wanted) {
  a = summed_to(a, wanted + b.labels);
  b = summed_to(b, wanted + a.labels);
  std::string batch;
  std::string inner;
  std::string rows;
  std::string columns = b.labels;
  std::erase_if(columns, [&](char label) { return has_label(a, label); });
  for (const char label : a.labels) {
    if (!has_label(b, label)) {
      rows += label;
    } else if (wanted.find(label) != std::string::npos) {
      batch += label;
    } else {
      inner += label;
    }
  }
  const std::int64_t first = std::ssize(batch);
  const std::int64_t after_rows = first + std::ssize(rows);
  const std::int64_t after_inner = first + std::ssize(inner);
  Expr left = arranged(a, batch + rows + inner);
  Expr right = arranged(b, batch + inner + columns);
  // An inner axis of size 1 broadcasts, which it does not in a matrix product.
  left = broadcast(left, shape_of(right, first, after_inner));
  right = broadcast(right, {shape_of(left, after_rows), Ints(columns.size(), 1)});
  const Expr product =
      matmul(merge_axes(merge_axes(left, after_rows, left.rank()), first, after_rows),
             merge_axes(merge_axes(right, after_inner, right.rank()), first, after_inner));
  const IntList sizes = {shape_of(product, 0, first), shape_of(left, first, after_rows),
                         shape_of(right, after_inner)};
  return {reshape(product, sizes), batch + rows + columns};
}

Expr einsum_as_products(const Equation& equation) {
  Labelled done = equation.operands.front();
  for (std::size_t i = 1; i < equation.operands.size(); ++i) {
    std::string wanted = equation.result;
    for (std::size_t later = i + 1; later < equation.operands.size(); ++later) {
      wanted += equation.operands[later].labels;
    }
    done = contract(done, equation.operands[i], wanted);
  }
  return arranged(summed_to(done, equation.result), equation.result);
}

bool is_longer_than_one(const Equation& equation, char label) {
  return std::ranges::any_of(equation.operands, [&](const Labelled& operand) {
    const auto axis = static_cast<std::int64_t>(operand.labels.find(label));
    return has_label(operand, label) && operand.tensor.size(axis) != 1;
  });
}

Labelled without_broadcast_axes(const Labelled& operand, const Equation& equation) {
  Ints dropped;
  std::string labels;
  for (const std::int64_t axis : axes_between(0, operand.tensor.rank())) {
    if (operand.tensor.size(axis) == 1 && is_longer_than_one(equation, operand.labels[axis])) {
      dropped.push_back(axis);
    } else {
      labels += operand.labels[axis];
    }
  }
  return {squeeze(operand.tensor, dropped), labels};
}

Exprs decompose_einsum(const OpView& op) {
  return {einsum_as_products(parse_equation(op.text("equation"), op.list("x")))};
}

/// Paddle hands the gradient op a result of the einsum that repeats its operands.
Exprs decompose_einsum_gradient(const OpView& op) {
  ExprBuilder& b = op.builder();
  Exprs operands = op.list("x_shape");
  for (Expr& operand : operands) {
    const std::optional<OpView> parting = producer(operand, {"builtin.split"});
    const std::optional<OpView> einsum =
        parting ? producer(parting->input(), {"einsum"}) : std::nullopt;
    if (einsum) operand = einsum->list("x").at(operand.value()->index());
  }
  const auto product = [&](const Exprs& factors) {
    return Exprs{einsum_as_products(parse_equation(op.text("equation"), factors))};
  };
  Exprs gradients = pull_back(operands, product, {op["out_grad"]});
  std::ranges::transform(gradients, operands, gradients.begin(), gradient_or_zeros);
  return {b.list(gradients)};
}

Exprs decompose_multi_dot(const OpView& op) {
  const Exprs factors = op.list("x");
  if (factors.size() < 2) refuse("it has fewer than two operands");
  return {std::accumulate(factors.begin() + 1, factors.end(), factors.front(), matmul)};
}

}  // namespace

std::string with_every_axis_named(std::string equation, const Exprs& operands) {
  return parse_equation(std::move(equation), operands).text();
}

Exprs einsum_without_broadcast(const OpView& op) {
  const Equation given = parse_equation(op.text("equation"), op.list("x"));
  Equation plain = {{}, given.result};
  Exprs tensors;
  for (const Labelled& operand : given.operands) {
    plain.operands.push_back(without_broadcast_axes(operand, given));
    tensors.push_back(plain.operands.back().tensor);
  }
  if (plain.text() == op.text("equation")) return {};
  return op.remake(op.builder().list(tensors), {{"equation", plain.text()}});
}

RewriteTable linear_algebra_decompositions() {
  return {
      {"cross", decompose_cross},         {"kron", decompose_kron},
      {"einsum", decompose_einsum},       {"einsum_grad", decompose_einsum_gradient},
      {"multi_dot", decompose_multi_dot},
  };
}

}  // namespace pirkit
