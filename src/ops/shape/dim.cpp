#include "pirkit/ops/dim.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "ops/shape/polynomial.h"

namespace pirkit {
namespace {

using Limit = std::optional<std::int64_t>;

/// How many atoms deep `surely_at_most` looks.
constexpr int kProofDepth = 2;

Dim constant_or_unknown(Limit value) {
  return value ? Dim(*value) : Dim();
}

// The divisor is positive in these two.
std::int64_t floor_quotient(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}
std::int64_t floor_remainder(std::int64_t dividend, std::int64_t divisor) {
  return dividend % divisor + (dividend % divisor < 0 ? divisor : 0);
}

Dim quotient_atom(const Dim& dividend, const Dim& divisor) {
  if (!dividend.is_known() || !divisor.is_known()) return {};
  Bounds bounds = bounds_of(dividend);
  if (const Limit constant = divisor.constant()) {
    if (bounds.lower) bounds.lower = floor_quotient(*bounds.lower, *constant);
    if (bounds.upper) bounds.upper = floor_quotient(*bounds.upper, *constant);
  } else {
    const bool has_no_sign = surely_at_most(0, dividend) && surely_at_most(0, divisor);
    bounds = has_no_sign ? Bounds{0, bounds.upper} : Bounds{};
  }
  return from_atom({Atom::Kind::FloorDiv, dividend, divisor, bounds});
}

/// Every coefficient of `terms` is in [0, divisor).
Dim divide_remainder(Terms terms, std::int64_t divisor) {
  std::int64_t common = divisor;
  for (const Monomial& term : terms) {
    if (!term.factors.empty()) common = std::gcd(common, term.coefficient);
  }
  if (common == divisor) return 0;
  divisor /= common;
  for (Monomial& term : terms) {
    term.coefficient /= common;
  }
  const Dim dividend = from_terms(terms);

  // (a / b + c) / d is (a + b * c) / (b * d), which keeps a stack of strided layers short.
  for (const Monomial& term : terms) {
    const Dim alone = from_terms({term});
    const Atom* inner = as_atom(alone, Atom::Kind::FloorDiv);
    if (!inner || !inner->right.constant()) continue;
    return floor_div(inner->left + inner->right * (dividend - alone), inner->right * divisor);
  }
  return quotient_atom(dividend, divisor);
}

Dim divide_by_positive(const Dim& dividend, std::int64_t divisor) {
  if (dividend.constant()) return floor_quotient(*dividend.constant(), divisor);
  Terms whole = terms_of(dividend);
  Terms rest = whole;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    whole[i].coefficient = floor_quotient(whole[i].coefficient, divisor);
    rest[i].coefficient = floor_remainder(rest[i].coefficient, divisor);
  }
  return from_terms(std::move(whole)) + divide_remainder(std::move(rest), divisor);
}

/// `dim` without those factors, which each of its terms has.
Dim without_factors(const Dim& dim, const Factors& factors) {
  Terms terms;
  for (const Monomial& term : dim.polynomial()->terms) {
    Factors& rest = terms.emplace_back(Monomial{term.coefficient, {}}).factors;
    std::ranges::set_difference(term.factors, factors, std::back_inserter(rest), atom_precedes);
  }
  return from_terms(std::move(terms));
}

Factors shared_factors(Factors factors, const Dim& dim) {
  for (const Monomial& term : terms_of(dim)) {
    Factors shared;
    std::ranges::set_intersection(factors, term.factors, std::back_inserter(shared), atom_precedes);
    factors = std::move(shared);
  }
  return factors;
}

Dim divide_by_symbols(const Dim& dividend, const Dim& divisor) {
  if (dividend == divisor) return 1;
  if (dividend == 0) return 0;
  const Factors& candidates = divisor.polynomial()->terms[0].factors;
  const Factors shared = shared_factors(shared_factors(candidates, divisor), dividend);
  if (shared.empty()) return quotient_atom(dividend, divisor);
  return floor_div(without_factors(dividend, shared), without_factors(divisor, shared));
}

/// Whether `whole` is `part`, or an atom of this kind that takes `part` in at some depth.
bool absorbs(const Dim& whole, const Dim& part, Atom::Kind kind) {
  if (whole == part) return true;
  const Atom* atom = as_atom(whole, kind);
  return atom && (absorbs(atom->left, part, kind) || absorbs(atom->right, part, kind));
}

/// For the operations that are commutative, associative and idempotent.
Dim choice_atom(Atom::Kind kind, const Dim& left, const Dim& right, Bounds bounds) {
  if (absorbs(left, right, kind)) return left;
  if (absorbs(right, left, kind)) return right;
  if (compare(left, right) > 0) return from_atom({kind, right, left, bounds});
  return from_atom({kind, left, right, bounds});
}

bool proves_at_most(const Dim& left, const Dim& right, int depth) {
  if (left.constant() && right.constant()) return *left.constant() <= *right.constant();
  const Dim difference = right - left;
  if (!difference.is_known()) return false;
  if (bounds_of(difference).lower.value_or(-1) >= 0) return true;
  if (depth == 0) return false;

  const auto holds = [&](const Dim& a, const Dim& b) { return proves_at_most(a, b, depth - 1); };
  if (const Atom* least = as_atom(left, Atom::Kind::Min)) {
    return holds(least->left, right) || holds(least->right, right);
  }
  if (const Atom* most = as_atom(left, Atom::Kind::Max)) {
    return holds(most->left, right) && holds(most->right, right);
  }
  if (const Atom* quotient = as_atom(left, Atom::Kind::FloorDiv)) {
    return holds(0, quotient->left) && holds(0, quotient->right) && holds(quotient->left, right);
  }
  const Atom* most = as_atom(right, Atom::Kind::Max);
  return most && (holds(left, most->left) || holds(left, most->right));
}

}  // namespace

Dim Dim::symbol(std::uint32_t id, std::string name) {
  return from_atom({Atom::Kind::Symbol, {}, {}, {0, std::nullopt}, id, std::move(name)});
}

bool Dim::has_only_symbols_below(std::uint32_t limit) const {
  return !polynomial_ || polynomial_->highest_symbol < limit;
}

bool Dim::is_named() const {
  return polynomial_ && polynomial_->is_named;
}

bool Dim::operator==(const Dim& other) const {
  return is_known() && other.is_known() && compare(*this, other) == 0;
}

Dim operator+(const Dim& left, const Dim& right) {
  if (!left.is_known() || !right.is_known()) return {};
  if (left.constant() && right.constant()) {
    return constant_or_unknown(checked_sum(left.constant(), right.constant()));
  }
  if (left == 0) return right;
  if (right == 0) return left;
  Terms terms = terms_of(left);
  std::ranges::move(terms_of(right), std::back_inserter(terms));
  return from_terms(std::move(terms));
}

Dim operator-(const Dim& left, const Dim& right) {
  return left == right ? 0 : left + right * -1;
}

Dim operator*(const Dim& left, const Dim& right) {
  if (left == 0 || right == 1) return left;
  if (right == 0 || left == 1) return right;
  if (!left.is_known() || !right.is_known()) return {};
  if (left.constant() && right.constant()) {
    return constant_or_unknown(checked_product(left.constant(), right.constant()));
  }
  const Terms right_terms = terms_of(right);
  Terms terms;
  for (const Monomial& a : terms_of(left)) {
    for (const Monomial& b : right_terms) {
      const Limit coefficient = checked_product(a.coefficient, b.coefficient);
      if (!coefficient) return {};
      Factors& factors = terms.emplace_back(Monomial{*coefficient, {}}).factors;
      std::ranges::merge(a.factors, b.factors, std::back_inserter(factors), atom_precedes);
    }
  }
  return from_terms(std::move(terms));
}

Dim floor_div(const Dim& dividend, const Dim& divisor) {
  if (!dividend.is_known() || !divisor.is_known() || divisor == 0) return {};
  if (divisor == 1) return dividend;
  if (!divisor.constant()) return divide_by_symbols(dividend, divisor);
  if (*divisor.constant() < 0) return floor_div(dividend * -1, divisor * -1);
  return divide_by_positive(dividend, *divisor.constant());
}

Dim ceil_div(const Dim& dividend, const Dim& divisor) {
  if (surely_at_most(1, divisor)) return floor_div(dividend - 1, divisor) + 1;
  return floor_div(dividend * -1, divisor) * -1;
}

Dim max(const Dim& left, const Dim& right) {
  if (!left.is_known() || !right.is_known()) return {};
  if (surely_at_most(right, left)) return left;
  if (surely_at_most(left, right)) return right;
  const Bounds a = bounds_of(left);
  const Bounds b = bounds_of(right);
  const Limit upper = a.upper && b.upper ? std::max(a.upper, b.upper) : std::nullopt;
  return choice_atom(Atom::Kind::Max, left, right, {std::max(a.lower, b.lower), upper});
}

Dim min(const Dim& left, const Dim& right) {
  if (!left.is_known() || !right.is_known()) return {};
  if (surely_at_most(left, right)) return left;
  if (surely_at_most(right, left)) return right;
  const Bounds a = bounds_of(left);
  const Bounds b = bounds_of(right);
  const Limit upper = a.upper && b.upper ? std::min(a.upper, b.upper) : std::max(a.upper, b.upper);
  return choice_atom(Atom::Kind::Min, left, right, {std::min(a.lower, b.lower), upper});
}

Dim product(ListRef<Dim> dims) {
  return std::accumulate(dims.begin(), dims.end(), Dim(1), std::multiplies());
}

Dim broadcast(const Dim& left, const Dim& right) {
  if (left == 1) return right;
  if (right == 1 || left.constant()) return left;
  if (right.constant()) return right;
  if (!left.is_known() || !right.is_known()) return {};
  return choice_atom(Atom::Kind::Broadcast, left, right, {0, std::nullopt});
}

bool surely_at_most(const Dim& left, const Dim& right) {
  return proves_at_most(left, right, kProofDepth);
}

bool surely_differ(const Dim& left, const Dim& right) {
  if (left.constant() && right.constant()) return left != right;
  const Dim difference = left - right;
  if (!difference.is_known()) return false;
  const Bounds bounds = bounds_of(difference);
  return bounds.lower.value_or(0) > 0 || bounds.upper.value_or(0) < 0;
}

Dims to_dims(ListRef<std::int64_t> sizes) {
  Dims dims;
  dims.reserve(sizes.size());
  for (const std::int64_t size : sizes) {
    dims.push_back(size < 0 ? Dim() : Dim(size));
  }
  return dims;
}

Ints to_sizes(ListRef<Dim> dims) {
  Ints sizes;
  sizes.reserve(dims.size());
  for (const Dim& dim : dims) {
    sizes.push_back(dim.constant().value_or(kDynamic));
  }
  return sizes;
}

}  // namespace pirkit
