#pragma once

#include <initializer_list>
#include <span>
#include <vector>

namespace pirkit {

/// A span that a braced list converts to as well. For parameters only: it owns nothing.
template <class T>
class ListRef : public std::span<const T> {
 public:
  using std::span<const T>::span;
  ListRef() = default;
  ListRef(std::span<const T> items) : std::span<const T>(items) {}
  ListRef(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}

  std::vector<T> to_vector() const { return {this->begin(), this->end()}; }
};

}  // namespace pirkit
