// Cooperative matrices. Each is held in Parts: the device's own matrix, or else the numbers that
// this lane needs (see matrices.js) and then a tag, which differs between any two matrices.
#include <algorithm>

#include "lang/elaborator.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

Value typeValue(Scalar scalar) { return {.kind = Kind::Type, .type = {scalar}}; }

} // namespace

bool Elaborator::isMatrix(const Value& value, Value::Kind kind) {
  if (!value.is(kind) || !value.type.isMatrix())
    out.reject(value, kind == Kind::Type ? "A type such as g.resultMatrix(g.f32, 16, 16) is needed"
                                         : "A matrix from g.matrixLoad or g.matrixFill is needed");
  else if (volumeOf(options_.workgroup) % kEmulatedSubgroupSize != 0)
    out.fail(
        {"Matrices need a workgroup whose size is a multiple of ", kEmulatedSubgroupSize, "."});
  else if (!options_.matrices.empty() &&
           std::ranges::none_of(options_.matrices, [&](const MatrixShape& shape) {
             return std::ranges::contains(shape, value.type);
           }))
    out.fail({"The device has no ", nameOf(value.type), "."});
  return !out.mistake;
}

Value Elaborator::nativeMatrix(Type type, Id id) {
  return flow.gather({.kind = Kind::Parts, .type = type}, std::array{numbers.runtime(id)}, {},
                     true);
}

// Calls a function of matrices.js with the type, then `rest`. It gives the new matrix's numbers.
Value Elaborator::emulateMatrix(std::string_view name, Type type, Arguments rest) {
  const auto [role, scalar, rows, columns] = MatrixType::of(type);
  std::vector arguments{list(std::array{Value::of(std::to_underlying(role)), typeValue(scalar),
                                        Value::of(rows), Value::of(columns)})};
  for (const Value& value : rest) {
    const bool isFragment = value.is(Kind::Parts);
    const Value uniform = isFragment ? flow[value.id + value.count - 1] : value;
    if (uniform.isNumeric()) out.op(Op::Converge, numbers.convert(uniform, kF32).id);
    arguments.push_back(isFragment ? Value::of(Kind::List, value.id, value.count - 1) : value);
  }
  // `holdsTile` has seen to it that every index is in range.
  const bool wasTrusted = std::exchange(out.isTrusted, true);
  const Value result = rule(name, arguments);
  out.isTrusted = wasTrusted;
  if (!result.is(Kind::List)) return {};
  std::vector<Value> items = itemsOf(result);
  items.push_back(Value::of(out.size()));
  return flow.gather({.kind = Kind::Parts, .type = type}, items, {}, true);
}

Value Elaborator::matrixFill(const Value& type, const Value& value) {
  if (!isMatrix(type, Kind::Type)) return {};
  const Id number = numbers.narrow(value, {MatrixType::of(type.type).scalar});
  if (options_.matrices.empty())
    return emulateMatrix("matrixFill", type.type, std::array{numbers.runtime(number)});
  return nativeMatrix(type.type,
                      out.emit({Op::MatrixFill, type.type, {number, kNoId, kNoId, kNoId}}));
}

Value Elaborator::matrixMultiplyAdd(Arguments operands) {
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
    return out.fail({"g.matrixMultiplyAdd was given ", nameOf(shape[0]), ", ", nameOf(shape[1]),
                     " and ", nameOf(shape[2]),
                     ". Give it a left m × k and a right k × n of one type, and an m × n result."});
  if (options_.matrices.empty()) return emulateMatrix("matrixMultiplyAdd", shape[2], operands);
  if (!std::ranges::contains(options_.matrices, shape))
    return out.fail({"The device has no such product."});
  const auto idOf = [&](size_t i) { return flow[operands[i].id].id; };
  return nativeMatrix(
      shape[2], out.emit({Op::MatrixMultiplyAdd, shape[2], {idOf(0), idOf(1), idOf(2), kNoId}}));
}

// The arguments are a type to load or a matrix to store, an array, an offset, a stride and an
// order.
Value Elaborator::matrixAccess(Arguments arguments, bool stores) {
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
      out.function.memories[array.id].space == Space::Private)
    return out.reject(array, "Matrices are kept in a parameter or g.shared array of floats");
  if (!byColumns.is(Kind::Boolean))
    return out.reject(byColumns, "isColumnMajor must be true or false at compile time");
  if (stores && isWritable(array) && role != MatrixType::Role::Result)
    return out.fail({"Only a result matrix can be stored, not a ", nameOf(matrix.type), "."});
  const bool isColumnMajor = byColumns.number != 0;
  const uint32_t width = (isColumnMajor ? rows : columns) / (isPacked ? 8 : 1);
  const Id offset = numbers.index(arguments[2]);
  const Id stride = numbers.index(arguments[3]);
  if (out.numberOf(stride).value_or(width) < width)
    return out.fail(
        {"With this stride the lines of the matrix overlap. Make it ", width, " or more."});

  const Value start = numbers.runtime(offset);
  const Value step = numbers.runtime(stride);
  const Value fits = rule("holdsTile", std::array{array, start, step, Value::of(width),
                                                  Value::of(isColumnMajor ? columns : rows)});
  if (options_.matrices.empty())
    return emulateMatrix(stores ? "matrixStore" : (isPacked ? "matrixUnpack" : "matrixLoad"),
                         matrix.type, std::array{array, start, step, byColumns, fits, matrix});
  if (isFloat && array.type.scalar != scalar) return out.fail({"The device converts no matrix."});
  const auto op = static_cast<Op>(std::to_underlying(stores ? Op::MatrixStore : Op::MatrixLoad) +
                                  (isColumnMajor ? 1 : 0));
  const Instr access{op,
                     stores ? kVoid : matrix.type,
                     {offset, stride, stores ? flow[matrix.id].id : kNoId, kNoId},
                     array.id};
  const Id loaded =
      out.when(numbers.narrow(fits, kBool), access.type, [&] { return out.emit(access); });
  return stores ? Value{} : nativeMatrix(matrix.type, loaded);
}

} // namespace gridloom
