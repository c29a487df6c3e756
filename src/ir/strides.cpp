#include "ir/strides.h"

namespace gridloom {

Id stridedOffset(Builder& out, Id start, Id index, std::span<const StridedAxis> axes,
                 FunctionRef<Id(Id, size_t axis)> divide) {
  Id offset = start;
  for (size_t axis = axes.size(); axis-- > 0;) {
    Id coordinate = index;
    if (axis != 0) {
      index = divide(index, axis);
      coordinate = out.op(Op::Sub, coordinate, out.op(Op::Mul, index, axes[axis].size));
    }
    offset = out.op(Op::Add, offset, out.op(Op::Mul, coordinate, axes[axis].stride));
  }
  return offset;
}

} // namespace gridloom
