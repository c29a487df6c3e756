#include "lang/matrices.h"

#include <algorithm>

namespace gridloom {
namespace {

using Kind = Value::Kind;

Value typeValue(Scalar scalar) { return {.kind = Kind::Type, .type = {scalar}}; }

} // namespace

bool Matrices::isMatrix(const Value& value, Value::Kind kind) {
  if (!value.is(kind) || !value.type.isMatrix())
    out_.reject(value, kind == Kind::Type ? "A type such as g.resultMatrix(g.f32, 16, 16) is needed"
                                          : "A matrix from g.matrixLoad or g.matrixFill is needed");
  else if (volumeOf(out_.function.workgroup) % kEmulatedSubgroupSize != 0)
    out_.fail(
        {"Matrices need a workgroup whose size is a multiple of ", kEmulatedSubgroupSize, "."});
  else if (!nativeShapes_.empty() &&
           std::ranges::none_of(nativeShapes_, [&](const MatrixShape& shape) {
             return std::ranges::contains(shape, value.type);
           }))
    out_.fail({"The device has no ", nameOf(value.type), "."});
  return !out_.mistake;
}

Value Matrices::native(Type type, Id id) {
  return flow_.gather({.kind = Kind::Parts, .type = type}, std::array{numbers_.runtime(id)}, {},
                      true);
}

// Calls a function of matrices.js with the type, then `rest`. It gives the new matrix's numbers.
Value Matrices::emulate(std::string_view name, Type type, Arguments rest) {
  const auto [role, scalar, rows, columns] = MatrixType::of(type);
  std::vector arguments{
      flow_.list(std::array{Value::of(std::to_underlying(role)), typeValue(scalar), Value::of(rows),
                            Value::of(columns)})};
  for (const Value& value : rest) {
    const bool isFragment = value.is(Kind::Parts);
    const Value uniform = isFragment ? flow_[value.id + value.count - 1] : value;
    if (uniform.isNumeric()) out_.op(Op::Converge, numbers_.convert(uniform, kF32).id);
    arguments.push_back(isFragment ? Value::of(Kind::List, value.id, value.count - 1) : value);
  }
  // `holdsTile` has seen to it that every index is in range.
  const bool wasTrusted = std::exchange(out_.isTrusted, true);
  const Value result = inliner_.callEmbedded(name, arguments);
  out_.isTrusted = wasTrusted;
  if (!result.is(Kind::List)) return {};
  std::vector<Value> items = flow_.itemsOf(result);
  items.push_back(Value::of(out_.size()));
  return flow_.gather({.kind = Kind::Parts, .type = type}, items, {}, true);
}

Value Matrices::fill(const Value& type, const Value& value) {
  if (!isMatrix(type, Kind::Type)) return {};
  const Id number = numbers_.narrow(value, {MatrixType::of(type.type).scalar});
  if (nativeShapes_.empty())
    return emulate("matrixFill", type.type, std::array{numbers_.runtime(number)});
  return native(type.type, out_.emit({Op::MatrixFill, type.type, {number, kNoId, kNoId, kNoId}}));
}

Value Matrices::multiplyAdd(Arguments operands) {
  MatrixShape shape;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (!isMatrix(operands[i], Kind::Parts)) return {};
    shape[i] = operands[i].type;
  }
  using enum MatrixType::Role;
  const MatrixType a = MatrixType::of(shape[0]);
  const MatrixType c = MatrixType::of(shape[2]);
  if (shape != MatrixShape{MatrixType{Left, a.scalar, c.rows, a.columns}.type(),
                           MatrixType{Right, a.scalar, a.columns, c.columns}.type(),
                           MatrixType{Result, c.scalar, c.rows, c.columns}.type()})
    return out_.fail(
        {"g.matrixMultiplyAdd was given ", nameOf(shape[0]), ", ", nameOf(shape[1]), " and ",
         nameOf(shape[2]),
         ". Give it a left m × k and a right k × n of one type, and an m × n result."});
  if (nativeShapes_.empty()) return emulate("matrixMultiplyAdd", shape[2], operands);
  if (!std::ranges::contains(nativeShapes_, shape))
    return out_.fail({"The device has no such product."});
  const auto idOf = [&](size_t i) { return flow_[operands[i].id].id; };
  return native(shape[2],
                out_.emit({Op::MatrixMultiplyAdd, shape[2], {idOf(0), idOf(1), idOf(2), kNoId}}));
}

Value Matrices::access(Arguments arguments, bool stores) {
  const Value& matrix = arguments[0];
  const Value& array = arguments[1];
  const Value byColumns = arguments.size() > 4 ? arguments[4] : Value::boolean(false);
  if (!isMatrix(matrix, stores ? Kind::Parts : Kind::Type)) return {};
  const auto [role, scalar, rows, columns] = MatrixType::of(matrix.type);
  // Halves can be loaded from words, eight to an element, which is how they are quickest to copy.
  const bool isPacked = !stores && scalar == Scalar::F16 && array.type == Type{Scalar::U32, 4};
  const bool isFloat =
      !array.type.isVector() && !array.type.isStruct() && holdsFractions(array.type.scalar);
  if (!array.is(Kind::Array) || !(isPacked || isFloat) ||
      out_.function.memories[array.id].space == Space::Private)
    return out_.reject(array, "Matrices are kept in a parameter or g.shared array of floats");
  if (!byColumns.is(Kind::Boolean))
    return out_.reject(byColumns, "isColumnMajor must be true or false at compile time");
  if (stores && arrays_.isWritable(array) && role != MatrixType::Role::Result)
    return out_.fail({"Only a result matrix can be stored, not a ", nameOf(matrix.type), "."});
  const bool isColumnMajor = byColumns.number != 0;
  const uint32_t width = (isColumnMajor ? rows : columns) / (isPacked ? 8 : 1);
  const Id offset = numbers_.index(arguments[2]);
  const Id stride = numbers_.index(arguments[3]);
  if (out_.numberOf(stride).value_or(width) < width)
    return out_.fail(
        {"With this stride the lines of the matrix overlap. Make it ", width, " or more."});

  const Value start = numbers_.runtime(offset);
  const Value step = numbers_.runtime(stride);
  const Value fits =
      inliner_.callEmbedded("holdsTile", std::array{array, start, step, Value::of(width),
                                                    Value::of(isColumnMajor ? columns : rows)});
  if (nativeShapes_.empty())
    return emulate(stores ? "matrixStore" : (isPacked ? "matrixUnpack" : "matrixLoad"), matrix.type,
                   std::array{array, start, step, byColumns, fits, matrix});
  if (isFloat && array.type.scalar != scalar) return out_.fail({"The device converts no matrix."});
  const auto op = static_cast<Op>(std::to_underlying(stores ? Op::MatrixStore : Op::MatrixLoad) +
                                  (isColumnMajor ? 1 : 0));
  const Instr instr{op,
                    stores ? kVoid : matrix.type,
                    {offset, stride, stores ? flow_[matrix.id].id : kNoId, kNoId},
                    array.id};
  const Id loaded =
      out_.when(numbers_.narrow(fits, kBool), instr.type, [&] { return out_.emit(instr); });
  return stores ? Value{} : native(matrix.type, loaded);
}

} // namespace gridloom
