// The classes of lists. A List's `number` is its row here.
#pragma once

#include "lang/value.h"

namespace gridloom {

struct ListClass {
  std::string_view name;
  Scalar scalar;
};

inline constexpr auto kListClasses = std::to_array<ListClass>({
    {"Array", Scalar::Void},
    {"Float32Array", Scalar::F32},
    {"Float64Array", Scalar::F64},
    {"Int8Array", Scalar::I8},
    {"Uint8Array", Scalar::U8},
    {"Uint8ClampedArray", Scalar::U8},
    {"Int16Array", Scalar::I16},
    {"Uint16Array", Scalar::U16},
    {"Int32Array", Scalar::I32},
    {"Uint32Array", Scalar::U32},
    {"BigInt64Array", Scalar::I64},
    {"BigUint64Array", Scalar::U64},
});

// Of a list, of an array, or of the class itself.
inline const ListClass& classOf(const Value& list) {
  return kListClasses[list.type.isStruct() ? 0 : static_cast<size_t>(list.number)];
}

inline bool isTyped(const Value& list) { return classOf(list).scalar != Scalar::Void; }

} // namespace gridloom
