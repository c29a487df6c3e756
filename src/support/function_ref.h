// A callback that does not own its callable: std::function_ref, ahead of C++26.
#pragma once

#include <utility>

namespace gridloom {

template <class Signature> class FunctionRef;

template <class R, class... Args> class FunctionRef<R(Args...)> {
public:
  template <class F>
  FunctionRef(const F& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> R {
          return (*static_cast<const F*>(erased))(std::forward<Args>(args)...);
        }) {}

  R operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

private:
  const void* callable_;
  R (*call_)(const void*, Args...);
};

} // namespace gridloom
