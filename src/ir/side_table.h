#pragma once

#include <vector>

namespace pirkit {

/// An item for each identifier, type or attribute of one context. It grows as it is used, so a
/// reference lasts only until the next look-up.
template <class Item>
class SideTable {
 public:
  template <class Key>
  Item& operator[](Key key) {
    if (key.index() >= items_.size()) grow_past(key.index());
    return items_[key.index()];
  }

 private:
  // Out of line, so that a look-up is small enough to be inlined.
  [[gnu::noinline]] void grow_past(std::size_t index) { items_.resize(2 * index + 1); }

  std::vector<Item> items_;
};

}  // namespace pirkit
