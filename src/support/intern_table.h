#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <string_view>
#include <utility>
#include <vector>

namespace pirkit {

/// Folds `bits` into `state`. The high bits of the result are the well-mixed ones.
inline std::uint64_t mix_hash(std::uint64_t state, std::uint64_t bits) {
  return (std::rotl(state, 23) ^ bits) * 0x9e3779b97f4a7c15;
}

/// Several times faster than `std::hash` on short names.
inline std::uint64_t hash_text(std::string_view text) {
  const auto word_at = [&](std::size_t offset, auto word) -> std::uint64_t {
    std::memcpy(&word, text.data() + offset, sizeof(word));
    return word;
  };
  const std::size_t size = text.size();
  std::uint64_t state = mix_hash(0, size);
  if (size < 4) {
    for (const char letter : text) {
      state = mix_hash(state, static_cast<unsigned char>(letter));
    }
    return state;
  }
  // The last word may overlap the one before it.
  if (size < 8) {
    return mix_hash(state, word_at(0, std::uint32_t{}) << 32 | word_at(size - 4, std::uint32_t{}));
  }
  for (std::size_t offset = 0; offset + 8 < size; offset += 8) {
    state = mix_hash(state, word_at(offset, std::uint64_t{}));
  }
  return mix_hash(state, word_at(size - 8, std::uint64_t{}));
}

/// A hash set that only grows, and whose items stay where they are. The caller hashes and compares,
/// so a look-up needs no `Item` and allocates nothing.
template <class Item>
class InternTable {
 public:
  InternTable() = default;
  InternTable(const InternTable&) = delete;
  InternTable& operator=(const InternTable&) = delete;
  ~InternTable() {
    if constexpr (!std::is_trivially_destructible_v<Item>) {
      for_each([](Item& item) { item.~Item(); });
    }
  }

  std::size_t size() const { return size_; }

  /// The item with this hash that `matches`, or null.
  template <class Matches>
  Item* find(std::uint64_t hash, Matches matches) const {
    for (std::size_t i = hash >> shift_; slots_[i].item; i = after(i)) {
      if (slots_[i].hash == hash && matches(*slots_[i].item)) return slots_[i].item;
    }
    return nullptr;
  }

  Item& add(std::uint64_t hash, Item item) {
    if (2 * size_ >= slots_.size()) grow();
    auto* kept = new (arena_.allocate(sizeof(Item), alignof(Item))) Item(std::move(item));
    place({hash, kept});
    ++size_;
    return *kept;
  }

  /// In no particular order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.item) visit(*slot.item);
    }
  }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    Item* item = nullptr;
  };

  static constexpr int kFirstBits = 8;

  std::size_t after(std::size_t index) const { return (index + 1) & (slots_.size() - 1); }

  void place(Slot slot) {
    std::size_t index = slot.hash >> shift_;
    while (slots_[index].item) {
      index = after(index);
    }
    slots_[index] = slot;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    --shift_;
    for (const Slot& slot : old) {
      if (slot.item) place(slot);
    }
  }

  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kFirstBits);
  int shift_ = 64 - kFirstBits;  // A hash's high bits pick its slot.
  std::size_t size_ = 0;
};

/// Items by their `name`, a view of text that outlives the table.
template <class Item>
class NameTable {
 public:
  Item* find(std::string_view name) const { return find(hash_text(name), name); }

  /// The item of this name, made from the name alone if it is new.
  Item& operator[](std::string_view name) {
    const std::uint64_t hash = hash_text(name);
    Item* known = find(hash, name);
    return known ? *known : items_.add(hash, Item{name});
  }

  /// In no particular order.
  template <class Visit>
  void for_each(Visit visit) const {
    items_.for_each(visit);
  }

 private:
  Item* find(std::uint64_t hash, std::string_view name) const {
    return items_.find(hash, [&](const Item& item) { return item.name == name; });
  }

  InternTable<Item> items_;
};

}  // namespace pirkit
