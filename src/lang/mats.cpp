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
  std::vector<Value> entries;
  size_t columns = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool isList = rows[i].is(Kind::List);
    for (const Value& part : isList ? in.flow.itemsOf(rows[i]) : std::vector{rows[i]})
      in.vectors.addLanes(entries, part);
    if (i == 0) columns = entries.size();
    if ((!isList && !rows[i].hasLanes()) || entries.size() != (i + 1) * columns)
      return in.out.reject(rows[i], "g.mat takes rows of one length, as in g.mat([a, b], [c, d])");
  }
  Form form = in.numbers.commonForm(entries).value_or(Form{Numeric::Float});
  // As in a vector, literals alone have the type f32.
  if (form.numeric == Numeric::Bool || form.numeric == Numeric::Counter ||
      form.numeric == Numeric::Whole)
    form = {Numeric::WholeFloat, 1, true};
  const Type type = in.out.accept(
      defineMat(form.type(), static_cast<double>(rows.size()), static_cast<double>(columns)));
  if (in.out.mistake) return Value::of(0);
  for (Value& entry : entries)
    entry = in.numbers.runtime(in.numbers.widen(entry, form), form.numeric);
  std::vector<Value> vectors(rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    vectors[i] = in.vectors.construct(std::span(entries).subspan(i * columns, columns));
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
  std::vector<Value> rows((a.isMat() ? a : b).count);
  for (uint32_t i = 0; i < rows.size(); ++i)
    rows[i] = in.vectors.apply(
        op, std::array{a.isMat() ? in.flow[a.id + i] : a, b.isMat() ? in.flow[b.id + i] : b});
  return in.out.mistake ? Value::of(0) : makeMat(in, rows);
}

} // namespace gridloom
