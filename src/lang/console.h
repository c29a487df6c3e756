// console.log. What is known at compile time becomes a message, with a gap for each run-time
// number.
#pragma once

#include "lang/arrays.h"

namespace gridloom {

class ConsoleLog {
public:
  ConsoleLog(Emitter& emitter, Numbers& numbers, Flow& flow, Vectors& vectors, Arrays& arrays,
             Inliner& inliner)
      : out_(emitter), numbers_(numbers), flow_(flow), vectors_(vectors), arrays_(arrays),
        inliner_(inliner) {}

  Value call(Arguments arguments);
  // What it would print, with dots for what is not known at compile time.
  std::string preview(const Value& value);
  // One for each call. The kernel logs their indices.
  std::vector<std::string> takeMessages() { return std::move(messages_); }

private:
  void format(const Value& value, std::string& message, std::vector<Value>& words, int depth);

  Emitter& out_;
  Numbers& numbers_;
  Flow& flow_;
  Vectors& vectors_;
  Arrays& arrays_;
  Inliner& inliner_;
  std::vector<std::string> messages_;
  StackGuard stack_;
};

} // namespace gridloom
