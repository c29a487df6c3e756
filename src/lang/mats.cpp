#include "lang/mats.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// A vector is a row on the left of a product, and a column on its right.
uint32_t rowsOf(const Value& value) { return value.isMat() ? value.count : value.type.lanes; }
uint32_t columnsOf(const Value& value) {
  return (value.isMat() ? structOf(value.type).fields[0].type : value.type).lanes;
}

} // namespace

Value makeMat(Semantics& in, Arguments rows) {
  std::vector<Value> vectors;
  std::vector<Value> firsts;
  for (const Value& given : rows) {
    const Value row = given.is(Kind::List) ? in.vectors.ofList(given) : given;
    if (!row.hasLanes() || (!vectors.empty() && row.type.lanes != vectors[0].type.lanes))
      return in.out.reject(row, "g.mat takes rows of one length, as in g.mat([a, b], [c, d])");
    vectors.push_back(row);
    firsts.push_back(in.vectors.lane(row, 0));
  }
  if (in.out.mistake) return Value::of(0);
  Form form = *in.numbers.commonForm(firsts);
  if (form.numeric == Numeric::Whole) form.numeric = Numeric::WholeFloat;
  const Type lane = form.type();
  const Type type =
      in.out.accept(defineMat(lane, static_cast<double>(rows.size()), vectors[0].type.lanes));
  form.lanes = vectors[0].type.lanes;
  for (Value& row : vectors)
    if (row.type.scalar != lane.scalar && !in.out.mistake)
      row = lane.isWide() ? in.vectors.convert(row, lane)
                          : in.numbers.runtime(in.numbers.widen(row, form), form.numeric);
  if (in.out.mistake) return Value::of(0);
  return in.flow.gather({.kind = Kind::Parts, .type = type}, vectors, {}, true);
}

Value operateOnMats(Semantics& in, Op op, const Value& a, const Value& b) {
  const bool arePaired = a.isShaderValue() && b.isShaderValue();
  if (op == Op::Mul && arePaired) {
    if (columnsOf(a) != rowsOf(b))
      return in.out.fail({"A ", nameOf(a.type), " cannot multiply a ", nameOf(b.type),
                          ". Give the first as many columns as the second has rows."});
    return in.inliner.callEmbedded("matProduct", std::array{a, b});
  }
  const bool isSum = op == Op::Add || op == Op::Sub;
  if (arePaired ? !isSum || !a.isMat() || !b.isMat() || a.count != b.count
                : !isSum && op != Op::Mul && (op != Op::Div || b.isMat()))
    return in.out.fail(
        {"Matrices take *, and + and - with a number or a matrix of their size, and / "
         "by a number. For anything else, work on the rows m[i]."});
  std::vector<Value> rows;
  for (uint32_t i = 0; i < (a.isMat() ? a : b).count; ++i)
    rows.push_back(in.vectors.apply(
        op, std::array{a.isMat() ? in.flow[a.id + i] : a, b.isMat() ? in.flow[b.id + i] : b}));
  return in.out.mistake ? Value::of(0) : makeMat(in, rows);
}

} // namespace gridloom
