#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pirkit/ir/shape.h"

namespace pirkit {

struct Polynomial;

/// An integer as an expression over sizes that are known only at run time: `3`, `batch`,
/// `4 * ((h + 31) / 32)`. It is kept in a canonical form, and is cheap to copy.
///
/// A Dim may also be unknown. Like a NaN, that spreads through arithmetic and equals nothing, not
/// even itself. It results from overflow, from division by zero, and from an expression that grows
/// too long.
class Dim {
 public:
  /// Unknown.
  Dim() = default;
  Dim(std::int64_t constant) : constant_(constant) {}
  explicit Dim(std::shared_ptr<const Polynomial> polynomial) : polynomial_(std::move(polynomial)) {}

  /// A size, so never negative. `id` tells symbols apart; `name` is only for people.
  static Dim symbol(std::uint32_t id, std::string name = {});

  bool is_known() const { return constant_ || polynomial_; }
  std::optional<std::int64_t> constant() const { return constant_; }
  /// Null unless this has symbols in it.
  const Polynomial* polynomial() const { return polynomial_.get(); }

  /// Whether every symbol in it has an id below `limit`.
  bool has_only_symbols_below(std::uint32_t limit) const;
  /// Whether it has symbols, and all of them have names.
  bool is_named() const;

  /// Whether the two are sure to be equal. False does not mean that they differ.
  bool operator==(const Dim& other) const;

 private:
  std::optional<std::int64_t> constant_;
  std::shared_ptr<const Polynomial> polynomial_;
};

using Dims = std::vector<Dim>;

Dim operator+(const Dim& left, const Dim& right);
Dim operator-(const Dim& left, const Dim& right);
Dim operator*(const Dim& left, const Dim& right);
Dim floor_div(const Dim& dividend, const Dim& divisor);
Dim ceil_div(const Dim& dividend, const Dim& divisor);
Dim max(const Dim& left, const Dim& right);
Dim min(const Dim& left, const Dim& right);
Dim product(ListRef<Dim> dims);

/// The size that two sizes broadcast to, given that they do.
Dim broadcast(const Dim& left, const Dim& right);

// True means that it holds for all values of the symbols. False means only that there is no proof.
bool surely_at_most(const Dim& left, const Dim& right);
bool surely_differ(const Dim& left, const Dim& right);

/// `kDynamic` becomes unknown, and whatever is not a constant becomes `kDynamic`.
Dims to_dims(ListRef<std::int64_t> sizes);
Ints to_sizes(ListRef<Dim> dims);

/// "(h + 1) / 2". A symbol without a name is "s" and its id; an unknown is "?".
std::string to_string(const Dim& dim);
/// "[batch,3,h / 2]"
std::string to_string(ListRef<Dim> dims);

}  // namespace pirkit
