#include "lang/spelling.h"

#include <algorithm>
#include <array>
#include <vector>

#include "support/text.h"

namespace gridloom {
namespace {

// The names that other languages have for these things.
constexpr auto kHabits = std::to_array<std::pair<std::string_view, const char*>>({
    {" i idx index tid gid globalId threadId threadIdx instanceIndex ", "g.id"},
    {" length len norm ", "g.magnitude(v) for a vector's length, or x.length for an array's"},
    {" size count threads width height shape ", "x.length or x.shape[axis], of an array"},
    {" vec2 vec3 vec4 vec2f vec3f vec4f float2 float3 float4 Vector ", "g.vec(x, y, ...)"},
    {" mat2 mat3 mat4 Matrix ", "g.mat(row, row, ...)"},
    {" float ", "g.f32"},
    {" int ", "g.i32"},
    {" uint ", "g.u32"},
    {" addAssign subAssign mulAssign divAssign assign ", "v = v.add(w), or the like"},
    {" negate ", "v.neg()"},
    {" multiply multiplyScalar scale ", "v.mul(w)"},
    {" subtract ", "v.sub(w)"},
    {" divide divideScalar ", "v.div(w)"},
    {" sum ", "g.dot(v, 1) for the sum of a vector's lanes"},
    {" lengthSq norm_sqr ", "g.dot(v, v)"},
    {" T ", "g.transpose(m)"},
    {" lerp ", "g.mix"},
    {" mod ", "g.floorMod"},
    {" frac ", "g.fract"},
    {" clip saturate ", "g.clamp(v, low, high)"},
    {" normalized ", "g.normalize"},
    {" inverseSqrt inversesqrt ", "g.rsqrt"},
    {" rand ", "Math.random()"},
    {" select where ", "condition ? a : b"},
    {" sync syncthreads workgroupBarrier ", "g.barrier"},
    {" texture textureSample ", "g.sample"},
});

// Levenshtein's, with no regard to case or underscores.
size_t distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  for (size_t i = 0; i < row.size(); ++i) row[i] = i;
  for (const char letter : a) {
    if (letter == '_') continue;
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t changed = diagonal + ((letter | 32) == (b[j] | 32) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({changed, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

std::string_view translationOf(std::string_view key) {
  for (const auto& [habits, cure] : kHabits)
    if (habits.contains(concat({" ", key, " "}))) return cure;
  return {};
}

std::string_view nearestTo(std::string_view key, std::string_view names) {
  std::string_view nearest;
  size_t least = std::min<size_t>(3, (key.size() + 1) / 2);
  for (names.remove_prefix(1); !names.empty(); names.remove_prefix(names.find(' ') + 1)) {
    const std::string_view name = names.substr(0, names.find(' '));
    if (const size_t steps = distance(key.substr(0, 64), name); steps < least) {
      least = steps;
      nearest = name;
    }
  }
  return nearest;
}

std::string suggestionFor(std::string_view owner, std::string_view key, std::string_view names) {
  if (!translationOf(key).empty()) return concat({"Write ", translationOf(key), "."});
  const std::string_view nearest = nearestTo(key, names);
  if (nearest.empty()) return "Check its spelling against the language reference.";
  return concat({"Did you mean ", owner, ".", nearest, "?"});
}

} // namespace gridloom
