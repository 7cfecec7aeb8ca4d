#pragma once

// The canonical form behind `Dim`: a constant plus a sorted sum of terms, each a coefficient times
// a sorted product of atoms.

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pirkit/ops/dim.h"

namespace pirkit {

/// The most atoms in an expression, at any depth. This bounds the cost of every operation.
inline constexpr std::size_t kExpressionAtoms = 32;

/// The least and the most that an expression can be; nothing where there is no limit.
struct Bounds {
  std::optional<std::int64_t> lower;
  std::optional<std::int64_t> upper;
};

/// A factor that is not itself a sum or a product: a symbol, or an operation on two expressions.
struct Atom {
  enum class Kind : std::uint8_t { Symbol, FloorDiv, Max, Min, Broadcast };

  Kind kind;
  Dim left;
  Dim right;
  Bounds bounds;
  std::uint32_t id = 0;
  std::string name;
};

using Factors = std::vector<std::shared_ptr<const Atom>>;

struct Monomial {
  std::int64_t coefficient;
  Factors factors;  ///< None in the constant term, which comes last.
};

using Terms = std::vector<Monomial>;

struct Polynomial {
  Terms terms;
  Bounds bounds;
  std::size_t atom_count = 0;
  std::uint32_t highest_symbol = 0;
  bool is_named = true;
};

/// Nothing if either is nothing, or on overflow.
std::optional<std::int64_t> checked_sum(std::optional<std::int64_t> left,
                                        std::optional<std::int64_t> right);
std::optional<std::int64_t> checked_product(std::optional<std::int64_t> left,
                                            std::optional<std::int64_t> right);

// These three take only known Dims.
Terms terms_of(const Dim& dim);
Bounds bounds_of(const Dim& dim);
std::strong_ordering compare(const Dim& left, const Dim& right);

bool atom_precedes(const Factors::value_type& left, const Factors::value_type& right);

/// The sum of terms that are in any order, but whose factors are sorted.
Dim from_terms(Terms terms);
Dim from_atom(Atom atom);

/// The atom that `dim` consists of, if it is of this kind; else null.
const Atom* as_atom(const Dim& dim, Atom::Kind kind);

}  // namespace pirkit
