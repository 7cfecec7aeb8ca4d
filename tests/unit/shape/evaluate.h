#pragma once

#include <algorithm>
#include <optional>

#include "ops/shape/polynomial.h"

namespace pirkit {

/// `dim` with `sizes[id]` for each symbol; unknown if it has a symbol beyond those.
inline Dim evaluate(const Dim& dim, const Ints& sizes);

inline Dim evaluate(const Atom& atom, const Ints& sizes) {
  const Dim left = evaluate(atom.left, sizes);
  const Dim right = evaluate(atom.right, sizes);
  switch (atom.kind) {
    case Atom::Kind::Symbol: return atom.id < sizes.size() ? sizes[atom.id] : Dim();
    case Atom::Kind::FloorDiv: return floor_div(left, right);
    case Atom::Kind::Max: return max(left, right);
    case Atom::Kind::Min: return min(left, right);
    default: return broadcast(left, right);
  }
}

inline Dim evaluate(const Dim& dim, const Ints& sizes) {
  if (!dim.polynomial()) return dim;
  Dim sum = 0;
  for (const Monomial& term : dim.polynomial()->terms) {
    Dim value = term.coefficient;
    for (const auto& factor : term.factors) {
      value = value * evaluate(*factor, sizes);
    }
    sum = sum + value;
  }
  return sum;
}

}  // namespace pirkit
