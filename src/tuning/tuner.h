// Finds the fastest way to do some work, in the background, and remembers it by a key.
//
// Each candidate is scheduled, and made to write to copies of the user's arrays. A search spends
// only a share of the work that the program has asked for, and waits for more.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/runtime.h"
#include "tuning/search.h"

namespace gridloom {

class Tuner {
public:
  struct Candidate {
    std::string label;
    std::function<Result<void>(Stream&)> run; // With none, it has failed already.
    std::vector<Command> commands = {};
  };
  struct Entry {
    std::string key;
    std::string choice = {}; // A label. Empty until it is known.
    uint32_t calls = 0;
  };
  struct Pick {
    uint32_t candidate;
    bool needsSearch; // Then the caller is to start one.
  };

  // When to take another step.
  enum class Next : uint8_t {
    Never, // No search is left.
    Soon,  // Once the device has reported on all of this one.
    Later, // In about a second.
  };

  Tuner(Device& device, Runtime& runtime) : device_(device), runtime_(runtime) {}

  bool isEnabled = true;

  // Appends a size, rounded so that similar ones share a key: `steps` to each doubling.
  static void addToKey(std::string& key, uint32_t size, uint32_t steps);

  // Counts a call, and says which candidate it is to run: the chosen one, or until there is one the
  // first. Work that is called fewer than `minCalls` times is not worth a search.
  Pick pick(const std::string& key, std::span<const std::string> labels, uint32_t minCalls);
  // A stored choice that names none of the candidates does not count.
  std::optional<uint32_t> choiceOf(const std::string& key, std::span<const std::string> labels);
  void choose(const std::string& key, std::string label) { entryOf(key).choice = std::move(label); }
  const std::vector<Entry>& entries() const { return entries_; }

  // The first candidate is the default.
  void search(std::string key, std::vector<Candidate> candidates);
  // Does a little work. `now` is the host's clock, and `took` is how long the last step's work took
  // by it, in milliseconds. If the user `isWaiting` for the searches, they may spend what they
  // need.
  Next step(double now, double took, bool isWaiting);

private:
  // A search, with what it needs of the device.
  struct Contest {
    std::string key;
    std::vector<Candidate> candidates;
    size_t prepared = 0;
    std::vector<std::pair<std::shared_ptr<Buffer>, std::shared_ptr<Buffer>>> copies = {};
    Search search = {};
    std::optional<Search::Trial> trial = {};
    // When its key was last seen to have a new call, and how many it had then.
    double calledAt = 0;
    std::optional<uint32_t> calls = {};
  };

  Entry& entryOf(const std::string& key);
  Result<void> prepare(Contest& contest, Candidate& candidate);
  Result<void> isolate(Contest& contest, std::shared_ptr<Buffer>& buffer);
  std::optional<Search::Times> outcomeOf(const Candidate& candidate, double took);
  Next advance(Contest& contest, double took, double allowance);
  void dropUnused(double now);

  Device& device_;
  Runtime& runtime_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, uint32_t> places_; // In `entries_`.
  std::vector<Contest> contests_;
  bool isInUse_ = false;
  double ownWork_ = 0; // Of all searches.
  double spent_ = 0;   // Of those that the user did not wait for.
};

} // namespace gridloom
