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
    if (key.index() >= items_.size()) items_.resize(2 * key.index() + 1);
    return items_[key.index()];
  }

 private:
  std::vector<Item> items_;
};

}  // namespace pirkit
