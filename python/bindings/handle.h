#pragma once

// What Python holds in place of a pointer into a program.

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <nanobind/nanobind.h>

#include "pirkit/model/model.h"
#include "pirkit/support/error.h"

namespace pirkit::python {

namespace nb = nanobind;

/// Thrown for a handle to something that has been erased.
struct Erased : std::exception {
  const char* what() const noexcept override { return "this has been erased from its program"; }
};

/// A model, which lives as long as any handle into it.
class Owner {
 public:
  using Lock = std::unique_lock<std::recursive_mutex>;

  /// `sibling`, if there is one, has the same context, and so shares its lock.
  Owner(Model model, const Owner* sibling)
      : model_(std::move(model)),
        mutex_(sibling ? sibling->mutex_ : std::make_shared<std::recursive_mutex>()) {}

  Model& model() { return model_; }

  /// Only one thread at a time may use a context. The GIL is not enough, as long calls release it.
  Lock lock() {
    Lock lock(*mutex_, std::try_to_lock);
    if (!lock) {
      const nb::gil_scoped_release let_the_holder_finish;
      lock.lock();
    }
    return lock;
  }

  /// Rises with each edit, so that what was derived from the model can tell that it is stale.
  std::uint64_t revision() const { return revision_; }
  void note_edit() { ++revision_; }

 private:
  Model model_;
  std::shared_ptr<std::recursive_mutex> mutex_;
  std::uint64_t revision_ = 0;
};

/// A pointer that holds its model's lock.
template <class T>
class Locked {
 public:
  Locked(T& target, Owner::Lock lock) : target_(&target), lock_(std::move(lock)) {}

  T& operator*() const { return *target_; }
  T* operator->() const { return target_; }

 private:
  T* target_;
  Owner::Lock lock_;
};

template <class T>
class Handle {
 public:
  Handle(std::shared_ptr<Owner> owner, T& target) : owner_(std::move(owner)), target_(&target) {}

  const std::shared_ptr<Owner>& owner() const { return owner_; }
  const T* address() const { return target_; }

  bool is_erased() const {
    const Owner::Lock lock = owner_->lock();
    if constexpr (requires { target_->is_erased(); }) return target_->is_erased();
    return false;
  }

  /// Throws if it has been erased.
  Locked<T> read() const {
    Owner::Lock lock = owner_->lock();
    if (is_erased()) throw Erased();
    return {*target_, std::move(lock)};
  }
  Locked<T> operator->() const { return read(); }

  Locked<T> edit() const {
    Locked<T> locked = read();
    owner_->note_edit();
    return locked;
  }

  /// A handle to something else in the same model.
  template <class Other>
  Handle<Other> to(Other& other) const {
    return {owner_, other};
  }
  /// The same, with None for null.
  template <class Other>
  std::optional<Handle<Other>> to(Other* other) const {
    return other ? std::optional(to(*other)) : std::nullopt;
  }

  /// What `other` points to, once it is known to be alive and in the same model.
  template <class Other>
  Other& admit(const Handle<Other>& other) const {
    if (other.owner() != owner_) throw Error(ErrorKind::Invalid, "this belongs to another program");
    return *other.read();
  }

 private:
  std::shared_ptr<Owner> owner_;
  T* target_;
};

using ModelHandle = Handle<Model>;
using ProgramHandle = Handle<Program>;
using BlockHandle = Handle<Block>;
using OpHandle = Handle<Operation>;
using ValueHandle = Handle<Value>;

/// None is an omitted operand.
using ValueList = std::vector<std::optional<ValueHandle>>;

template <class T>
ValueList handles_to(const Handle<T>& from, ValueRange values) {
  ValueList handles;
  for (Value* value : values) {
    handles.push_back(from.to(value));
  }
  return handles;
}

template <class T>
std::vector<Value*> admit_all(const Handle<T>& into, const ValueList& handles) {
  std::vector<Value*> values;
  for (const std::optional<ValueHandle>& handle : handles) {
    values.push_back(handle ? &into.admit(*handle) : nullptr);
  }
  return values;
}

/// Declares the class of a handle. Two handles are equal if they point to the same thing.
template <class T>
nb::class_<Handle<T>> handle_class(nb::module_& module, const char* name) {
  const auto same = [](const Handle<T>& a, const Handle<T>& b) {
    return a.address() == b.address();
  };
  const auto hash = [](const Handle<T>& self) { return std::hash<const T*>()(self.address()); };
  return nb::class_<Handle<T>>(module, name)
      .def("__eq__", same, nb::is_operator())
      .def("__hash__", hash);
}

}  // namespace pirkit::python
