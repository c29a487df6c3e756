#include "passes/uniformity.h"

namespace gridloom {
namespace {

bool variesByItself(const Function& function, const Instr& instr) {
  if (instr.op == Op::Position) {
    const auto position = static_cast<Position>(instr.imm);
    return position < Position::Group || position == Position::Lane ||
           position == Position::Subgroup;
  }
  // WGSL does not trust memory that other threads can write.
  if (instr.op == Op::Load) {
    const Space space = function.memories[instr.imm].space;
    return space == Space::Output || space == Space::Shared;
  }
  return instr.info().effect == Effect::Subgroup;
}

// A graph in which "varies between threads" spreads. Each instruction has a node for its value, and
// one for the set of threads that go on past it.
class Graph {
public:
  explicit Graph(Id instructions) : first_(value(instructions), kNoId), varies_(first_.size()) {}

  static Id value(Id id) { return (2 * id) + 2; }
  static Id threadsAfter(Id id) { return (2 * id) + 3; }
  static constexpr Id kAllThreads = 0;
  static constexpr Id kSource = 1;

  void flows(Id from, Id to) {
    edges_.push_back({to, std::exchange(first_[from], static_cast<Id>(edges_.size()))});
  }

  void solve() {
    for (std::vector<Id> pending{kSource}; !pending.empty();) {
      const Id node = pending.back();
      pending.pop_back();
      for (Id edge = first_[node]; edge != kNoId; edge = edges_[edge].next)
        if (std::exchange(varies_[edges_[edge].to], 1) == 0) pending.push_back(edges_[edge].to);
    }
  }

  bool varies(Id node) const { return varies_[node] != 0; }

private:
  struct Edge {
    Id to;
    Id next;
  };
  std::vector<Id> first_;
  std::vector<uint8_t> varies_;
  std::vector<Edge> edges_;
};

} // namespace

Result<void> checkUniformity(const Function& function) {
  struct Region {
    Id opener;
    Id outside; // The threads that reached it.
  };
  Graph graph(function.size());
  std::vector<Region> regions;
  std::vector<Id> declarations(function.memories.size(), kNoId);
  std::vector<std::pair<Id, Id>> collectives;
  Id threads = Graph::kAllThreads;

  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    const Id value = Graph::value(id);
    if (instr.info().isCollective()) collectives.emplace_back(id, threads);
    if (variesByItself(function, instr)) graph.flows(Graph::kSource, value);
    if (instr.op == Op::UniformLoad) collectives.emplace_back(id, Graph::value(instr.args[0]));
    if (instr.info().effect != Effect::Group && instr.op != Op::Break)
      for (const Id operand : instr.operands()) graph.flows(Graph::value(operand), value);

    if (instr.op == Op::Declare) declarations[instr.imm] = id;
    const Id array = instr.accessesMemory() ? declarations[instr.imm] : kNoId;
    if (instr.op == Op::Load && array != kNoId) graph.flows(Graph::value(array), value);
    if (const Id written = instr.op == Op::Set ? instr.args[0] : array;
        written != kNoId && instr.op != Op::Load) {
      graph.flows(threads, value);
      graph.flows(value, Graph::value(written));
    }

    if (instr.opensRegion()) {
      regions.push_back({id, threads});
      graph.flows(threads, value);
      threads = value;
    } else if (instr.op == Op::Else) {
      threads = Graph::value(regions.back().opener);
    } else if (instr.op == Op::End) {
      // Threads that jumped further out than this do not come back here.
      const Region region = regions.back();
      regions.pop_back();
      if (function[region.opener].op == Op::Loop) graph.flows(threads, Graph::value(region.opener));
      threads = Graph::threadsAfter(region.opener);
      graph.flows(region.outside, threads);
    } else if (instr.isJump()) {
      for (size_t i = regions.size(); i-- > 0;) {
        const Id opener = regions[i].opener;
        if (function[opener].op == Op::Loop) graph.flows(threads, Graph::value(opener));
        if (opener == instr.args[0]) break;
        graph.flows(threads, Graph::threadsAfter(opener));
      }
    }
  }

  graph.solve();
  for (const auto& [id, node] : collectives)
    if (graph.varies(node))
      return failure(code::kCompile,
                     {"g.", function[id].info().shortName(),
                      " needs every thread of the workgroup to take part alike, but here a "
                      "condition, loop, return or index depends on the thread or on writable "
                      "memory. Guard the loads and stores instead, loop on a bound that all "
                      "threads share, or read that bound with g.uniformLoad."},
                     function[id].at);
  return {};
}

} // namespace gridloom
