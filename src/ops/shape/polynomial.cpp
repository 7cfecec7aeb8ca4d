#include "ops/shape/polynomial.h"

#include <algorithm>
#include <limits>

#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

std::strong_ordering compare_atoms(const Factors::value_type& left,
                                   const Factors::value_type& right) {
  if (left == right) return std::strong_ordering::equal;
  if (left->kind != right->kind) return left->kind <=> right->kind;
  if (left->kind == Atom::Kind::Symbol) return left->id <=> right->id;
  const std::strong_ordering order = compare(left->left, right->left);
  return order != 0 ? order : compare(left->right, right->right);
}

/// Higher degrees come first.
std::strong_ordering compare_factors(const Factors& left, const Factors& right) {
  if (left.size() != right.size()) return right.size() <=> left.size();
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(),
                                                right.end(), compare_atoms);
}

std::strong_ordering compare_terms(const Monomial& left, const Monomial& right) {
  const std::strong_ordering order = compare_factors(left.factors, right.factors);
  return order != 0 ? order : left.coefficient <=> right.coefficient;
}

Bounds bounds_of(const Monomial& term) {
  Bounds bounds = {term.coefficient, term.coefficient};
  for (const auto& factor : term.factors) {
    if (term.factors.size() > 1 && factor->bounds.lower.value_or(-1) < 0) return {};
    bounds.lower = checked_product(bounds.lower, factor->bounds.lower);
    bounds.upper = checked_product(bounds.upper, factor->bounds.upper);
  }
  if (term.coefficient < 0) std::swap(bounds.lower, bounds.upper);
  return bounds;
}

void account_for(Polynomial& whole, const Atom& atom) {
  ++whole.atom_count;
  whole.highest_symbol = std::max(whole.highest_symbol, atom.id);
  if (atom.kind == Atom::Kind::Symbol && atom.name.empty()) whole.is_named = false;
  for (const Polynomial* part : {atom.left.polynomial(), atom.right.polynomial()}) {
    if (!part) continue;
    whole.atom_count += part->atom_count;
    whole.highest_symbol = std::max(whole.highest_symbol, part->highest_symbol);
    whole.is_named = whole.is_named && part->is_named;
  }
}

/// Sorts the terms and adds up those that are alike. False on overflow.
bool collect_terms(Terms& terms) {
  std::ranges::sort(terms,
                    [](const Monomial& a, const Monomial& b) { return compare_terms(a, b) < 0; });
  Monomial* alike = nullptr;
  for (Monomial& term : terms) {
    if (!alike || compare_factors(alike->factors, term.factors) != 0) {
      alike = &term;
      continue;
    }
    const std::optional<std::int64_t> sum = checked_sum(alike->coefficient, term.coefficient);
    if (!sum) return false;
    alike->coefficient = *sum;
    term.coefficient = 0;
  }
  std::erase_if(terms, [](const Monomial& term) { return term.coefficient == 0; });
  return true;
}

std::string spell_operand(const Dim& dim) {
  const bool is_bare = dim.constant() || as_atom(dim, Atom::Kind::Symbol);
  return is_bare ? to_string(dim) : '(' + to_string(dim) + ')';
}

std::string spell(const Atom& atom) {
  const auto call = [&](std::string_view function) {
    return strformat("{}({}, {})", function, to_string(atom.left), to_string(atom.right));
  };
  switch (atom.kind) {
    case Atom::Kind::Symbol: return atom.name.empty() ? strformat("s{}", atom.id) : atom.name;
    case Atom::Kind::FloorDiv: return spell_operand(atom.left) + " / " + spell_operand(atom.right);
    case Atom::Kind::Max: return call("max");
    case Atom::Kind::Min: return call("min");
    default: return call("broadcast");
  }
}

/// Only the leading term is spelled with its sign.
std::string spell(const Monomial& term, bool leads) {
  std::string number = std::to_string(term.coefficient);
  if (term.coefficient < 0 && !leads) number.erase(0, 1);
  if (term.factors.empty()) return number;
  const bool is_product = number != "1" || term.factors.size() > 1;
  const std::string factors = join(term.factors, " * ", [&](const auto& atom) {
    const bool needs_brackets = is_product && atom->kind == Atom::Kind::FloorDiv;
    return needs_brackets ? '(' + spell(*atom) + ')' : spell(*atom);
  });
  return number == "1" ? factors : number + " * " + factors;
}

}  // namespace

std::optional<std::int64_t> checked_sum(std::optional<std::int64_t> left,
                                        std::optional<std::int64_t> right) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (!left || !right) return std::nullopt;
  const bool fits = *right < 0 ? *left >= Limits::min() - *right : *left <= Limits::max() - *right;
  return fits ? std::optional(*left + *right) : std::nullopt;
}

std::optional<std::int64_t> checked_product(std::optional<std::int64_t> left,
                                            std::optional<std::int64_t> right) {
  if (!left || !right) return std::nullopt;
  const auto product = static_cast<std::int64_t>(static_cast<std::uint64_t>(*left) *
                                                 static_cast<std::uint64_t>(*right));
  // In this one case, the division below would overflow too.
  if (*left == -1 && *right == std::numeric_limits<std::int64_t>::min()) return std::nullopt;
  return *left == 0 || product / *left == *right ? std::optional(product) : std::nullopt;
}

Terms terms_of(const Dim& dim) {
  return dim.polynomial() ? dim.polynomial()->terms : Terms{{*dim.constant(), {}}};
}

Bounds bounds_of(const Dim& dim) {
  return dim.polynomial() ? dim.polynomial()->bounds : Bounds{dim.constant(), dim.constant()};
}

std::strong_ordering compare(const Dim& left, const Dim& right) {
  if (left.constant() || right.constant()) return left.constant() <=> right.constant();
  if (left.polynomial() == right.polynomial()) return std::strong_ordering::equal;
  const Terms& ours = left.polynomial()->terms;
  const Terms& theirs = right.polynomial()->terms;
  return std::lexicographical_compare_three_way(ours.begin(), ours.end(), theirs.begin(),
                                                theirs.end(), compare_terms);
}

bool atom_precedes(const Factors::value_type& left, const Factors::value_type& right) {
  return compare_atoms(left, right) < 0;
}

Dim from_terms(Terms terms) {
  if (!collect_terms(terms)) return {};
  if (terms.empty()) return 0;
  if (terms[0].factors.empty()) return terms[0].coefficient;

  Polynomial sum = {std::move(terms), {0, 0}};
  for (const Monomial& term : sum.terms) {
    const Bounds bounds = bounds_of(term);
    sum.bounds = {checked_sum(sum.bounds.lower, bounds.lower),
                  checked_sum(sum.bounds.upper, bounds.upper)};
    for (const auto& factor : term.factors) {
      account_for(sum, *factor);
    }
  }
  if (sum.atom_count > kExpressionAtoms) return {};
  return Dim(std::make_shared<const Polynomial>(std::move(sum)));
}

Dim from_atom(Atom atom) {
  return from_terms({{1, {std::make_shared<const Atom>(std::move(atom))}}});
}

const Atom* as_atom(const Dim& dim, Atom::Kind kind) {
  if (!dim.polynomial() || dim.polynomial()->terms.size() != 1) return nullptr;
  const Monomial& term = dim.polynomial()->terms[0];
  if (term.coefficient != 1 || term.factors.size() != 1) return nullptr;
  return term.factors[0]->kind == kind ? term.factors[0].get() : nullptr;
}

std::string to_string(const Dim& dim) {
  if (!dim.is_known()) return "?";
  std::string text;
  for (const Monomial& term : terms_of(dim)) {
    const bool leads = text.empty();
    if (!leads) text += term.coefficient < 0 ? " - " : " + ";
    text += spell(term, leads);
  }
  return text;
}

std::string to_string(ListRef<Dim> dims) {
  return '[' + join(dims, ",", [](const Dim& dim) { return to_string(dim); }) + ']';
}

}  // namespace pirkit
