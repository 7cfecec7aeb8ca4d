// The one driver that rewrites a program until its target takes every op.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "pirkit/rewrite/op_view.h"

namespace pirkit {

/// What a target does with each op. Every function may be left empty.
struct ConversionRules {
  Capabilities capabilities;

  /// Tried first, in order, until one gives a replacement. A rewrite is not tried again on an op of
  /// the same name that it has made itself, so it may wrap the op in others.
  std::function<std::span<const Rewrite>(const Operation&)> rewrites;
  /// Tried next. If it gives nothing, the op is legal and stays.
  Rewrite lower;
  /// Tried if one of those refuses: usually `pirkit::decompose`. If it gives nothing, or refuses
  /// too, the op is an obstacle.
  Rewrite fallback;

  /// Visits the last op first. A rule then sees the producers of its operands before they are
  /// rewritten.
  bool goes_backwards = false;
  /// Whether a replacement gets exactly the old value's type, even if its own has more static
  /// sizes.
  bool keeps_declared_types = false;
};

/// An op that could not be made legal.
struct Refusal {
  const Operation* origin;  ///< The op of the user's program that it came from, or itself.
  std::string reason;
};

class Legalizer {
 public:
  explicit Legalizer(Program& program);

  /// Visits each op, and then the ops that replace it. New ops that end up unused are erased.
  /// Throws if the rewriting does not end. Returns whether any op was replaced.
  bool run(const ConversionRules& rules);

  /// One for each op of the user's program that could not be made legal. A refused op that has been
  /// erased since does not count.
  std::vector<Refusal> refusals() const;
  /// Throws one error, "cannot `goal`:", that lists them. `advice` is a last line.
  void throw_if_refused(std::string_view goal, std::string advice = {}) const;

  /// For an obstacle that the caller has found.
  void refuse(const Operation& op, std::string reason);
  /// The op that `op` came from, through any number of rewrites.
  const Operation& origin_of(const Operation& op) const;

 private:
  class Run;

  /// The op that was being rewritten when an op was made, and the rewrite that made it.
  struct Ancestry {
    const Operation* parent = nullptr;
    const Rewrite* rewrite = nullptr;
  };
  struct Blocked {
    const Operation* op;
    std::string reason;
  };

  Ancestry ancestry_of(const Operation& op) const;

  Program& program_;
  std::vector<Ancestry> ancestries_;  // By op id.
  std::vector<Blocked> blocked_;
  std::size_t most_ops_;
};

/// Runs a `Legalizer` once, and throws if an op is in the way of `goal`.
void legalize(Program& program, const ConversionRules& rules, std::string_view goal);

}  // namespace pirkit
