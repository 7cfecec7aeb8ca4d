#pragma once

#include <random>
#include <vector>

#include "pirkit/ir/context.h"

namespace pirkit::fuzz {

/// Random choices, which favour the values that code tends to forget.
class Chooser {
 public:
  Chooser(Context& context, unsigned seed) : context_(context), random_(seed) {}

  Context& context() const { return context_; }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  /// `options` must not be empty.
  template <class Range>
  auto& among(Range& options) {
    return options[below(options.size())];
  }

  std::int64_t integer();
  std::int64_t size();
  DType dtype();

  /// With another size or another rank.
  Ints changed_dims(Ints dims);
  /// Another value of the same kind.
  Attribute changed(Attribute old);

 private:
  double real();

  /// Drops an item or all of them, repeats one, or changes one or all of them.
  template <class Item, class Change>
  std::vector<Item> changed_list(std::vector<Item> items, Change change);

  Context& context_;
  std::minstd_rand random_;
};

}  // namespace pirkit::fuzz
