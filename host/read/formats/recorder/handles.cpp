#include "read/formats/recorder/handles.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "model/lifetimes.h"
#include "read/formats/recorder/symbol_table.h"

#include "format/stream.h"

namespace ticktrail::recorder {
namespace {

/// The recorder sends the names of the dead again while it has room for them, and a later object at
/// the same address must not get one.
constexpr std::size_t kRememberedEnds = 1 << 14;

struct KindInfo {
  ObjectKind kind;
  std::string_view word;
};

// By ticktrail_object.
constexpr std::array<KindInfo, 10> kKinds = {{
    {ObjectKind::kOther, "object"},
    {ObjectKind::kNotification, "task"},
    {ObjectKind::kNotification, "idle"},
    {ObjectKind::kMutex, "mutex"},
    {ObjectKind::kSemaphore, "semaphore"},
    {ObjectKind::kQueue, "queue"},
    {ObjectKind::kEventGroup, "event group"},
    {ObjectKind::kStreamBuffer, "stream buffer"},
    {ObjectKind::kTimer, "timer"},
    {ObjectKind::kHeap, "heap"},
}};

std::string made_up_name(ObjectKind kind, Handle handle) {
  const auto* info = std::find_if(kKinds.begin(), kKinds.end(),
                                  [kind](const KindInfo& each) { return each.kind == kind; });
  if (handle == 0) return std::string(info->word);
  return fmt::format("{} {:#x}", info->word, handle);
}

std::string made_up_name(Handle task) { return fmt::format("task {:#x}", task); }

bool is_task_kind(std::uint32_t kind) {
  return kind == TICKTRAIL_TASK || kind == TICKTRAIL_IDLE_TASK;
}

}  // namespace

bool Handles::take_names(std::string_view entries) {
  while (!entries.empty()) {
    wire::Name head{};
    std::int16_t value = 0;
    if (entries.size() < wire::Name::kTextOffset) return false;
    std::memcpy(&head, entries.data(), sizeof head);
    std::memcpy(&value, &entries[sizeof head], sizeof value);
    const std::size_t size = 4 * head.words();
    if (size < wire::Name::kTextOffset || size > entries.size()) return false;
    const std::string_view text = entries.substr(0, size).substr(wire::Name::kTextOffset);
    if (head.generation() > generation_) heard_.insert(head.generation());
    Name& name = names_[head.handle][head.generation()];
    const std::uint32_t now = heard_.empty() ? generation_ : *heard_.rbegin();
    name = {head.kind(), value, std::string(text.substr(0, text.find('\0'))), head.dead(),
            head.dead() ? name.alive_at : now};
    if (const auto found = living_.find(head.handle); found != living_.end()) {
      offer(found->second, head.generation(), name);
      drop_doubtful_name(found->second);
    }
    entries.remove_prefix(size);
  }
  return true;
}

void Handles::rename(Handle handle, std::string_view text) {
  Lifetime& found = lifetime(handle);
  found.name.text = text;
  describe(found);
}

Handles Handles::forked() const {
  Handles copy = *this;
  for (auto& [handle, each] : copy.living_) each.task = each.object = kNone;
  return copy;
}

void Handles::offer(Lifetime& lifetime, std::uint32_t generation, const Name& name) {
  // A name given to something that was not seen to be created has a generation but begins no
  // lifetime.
  if (generation < lifetime.first) return;
  lifetime.name.is_dead |= name.kind == wire::kKindWithheld ||
                           (generation > lifetime.last && name.kind != TICKTRAIL_OTHER);
  if (name.kind == wire::kKindWithheld) {
    // It may not be this lifetime's entry, but an older one certainly is not.
    if (lifetime.first < generation && generation <= lifetime.last) {
      lifetime.first = generation;
      drop_name(lifetime);
    }
    if (!lifetime.begun || generation != lifetime.first) return;
    lifetime.name.text = name.text;
    return describe(lifetime);
  }
  if (generation > lifetime.last && (name.kind != TICKTRAIL_OTHER || lifetime.entered)) return;
  lifetime.entered |= lifetime.begun && generation == lifetime.first;
  if (name.kind != TICKTRAIL_OTHER) {
    if (lifetime.name.kind == TICKTRAIL_OTHER || lifetime.first != generation) lifetime.name = name;
    lifetime.first = generation;
  }
  lifetime.name.text = name.text;
  lifetime.name.is_dead = name.is_dead;
  lifetime.name.alive_at = name.alive_at;
  describe(lifetime);
}

void Handles::drop_doubtful_name(Lifetime& lifetime) {
  if (lifetime.name.is_dead && lifetime.unheard > std::max(lifetime.first, lifetime.name.alive_at))
    drop_name(lifetime);
}

void Handles::drop_name(Lifetime& lifetime) {
  if (std::exchange(lifetime.name, {}).text.empty()) return;
  if (lifetime.task != kNone) catalog_->task(lifetime.task).name = made_up_name(lifetime.handle);
  if (lifetime.object == kNone) return;
  Object& object = catalog_->object(lifetime.object);
  object.name = made_up_name(object.kind, lifetime.handle);
}

void Handles::describe(const Lifetime& lifetime) {
  const Name& name = lifetime.name;
  if (lifetime.task != kNone) {
    Task& task = catalog_->task(lifetime.task);
    if (!name.text.empty()) task.name = name.text;
    if (is_task_kind(name.kind)) task.priority = name.value;
    task.idle = name.kind == TICKTRAIL_IDLE_TASK;
  }
  if (lifetime.object != kNone) {
    Object& object = catalog_->object(lifetime.object);
    if (name.kind != TICKTRAIL_OTHER && name.kind < kKinds.size())
      object.kind = kKinds[name.kind].kind;
    if (!name.text.empty())
      object.name = name.text + (is_task_kind(name.kind) ? " notification" : "");
    if (name.value > 0 && !is_task_kind(name.kind)) object.capacity = name.value;
  }
}

void Handles::advance(std::uint32_t generation) {
  constexpr std::uint32_t kHalf = wire::kLastGeneration / 2;
  if (generation + kHalf < generation_) {
    // The recorder has run out of generations and started again.
    for (auto& [handle, names] : names_) names.erase(names.lower_bound(kHalf), names.end());
    for (auto& [handle, each] : living_) {
      each.first = each.last = wire::kOldGeneration;
      each.unheard = each.name.alive_at = 0;
    }
    ended_.clear();
    heard_.clear();
    generation_ = unheard_ = 0;
  }
  generation_ = std::max(generation_, generation);
  heard_.erase(heard_.begin(), heard_.upper_bound(generation_));
}

void Handles::catch_up(std::uint32_t generation) {
  const std::uint32_t before = generation_;
  std::uint32_t unheard = generation;
  while (heard_.contains(unheard)) --unheard;
  // The names that come before the first position were all read after it was written.
  if (before != 0 && unheard > before) unheard_ = unheard;
  advance(generation);
  if (generation_ == before) return;
  absl::erase_if(living_, [&](const auto& entry) {
    const auto names = names_.find(entry.first);
    if (names == names_.end()) return false;
    const auto next = names->second.upper_bound(entry.second.last);
    const bool has_ended = next != names->second.end() && next->first <= generation &&
                           next->second.kind != TICKTRAIL_OTHER;
    if (has_ended) tell_end(entry.second);
    return has_ended;
  });
}

void Handles::begin(Handle handle, std::uint32_t generation, std::uint32_t kind,
                    std::int32_t value) {
  advance(generation);
  ended_.erase(handle);
  Lifetime& begun = living_[handle];
  // A position may have told of it a moment before its record.
  if (begun.first != generation) see_end(std::exchange(begun, {}));
  begun.handle = handle;
  begun.first = begun.last = generation;
  begun.begun = true;
  begun.name.kind = kind;
  begun.name.value = value;
  auto& names = names_[handle];
  names.erase(names.begin(), names.lower_bound(generation));
  for (const auto& [own_generation, name] : names) {
    offer(begun, own_generation, name);
    if (own_generation > generation && name.kind != TICKTRAIL_OTHER) break;
  }
}

void Handles::end(Handle handle) {
  if (auto ended = living_.extract(handle)) see_end(std::move(ended.mapped()));
  ended_[handle] = generation_;
  if (ended_.size() >= 2 * kRememberedEnds) forget_long_dead();
}

void Handles::end_all() {
  for (const auto& [handle, each] : living_) tell_end(each);
  *this = Handles(*catalog_, symbols_);
}

void Handles::see_end(Lifetime lifetime) {
  lifetime.name.is_dead = true;
  drop_doubtful_name(lifetime);
  tell_end(lifetime);
}

void Handles::tell_end(const Lifetime& lifetime) {
  catalog_->lifetimes().end_task(lifetime.task);
  catalog_->lifetimes().end_object(lifetime.object);
}

void Handles::forget_long_dead() {
  std::vector<std::pair<std::uint32_t, Handle>> by_age;
  by_age.reserve(ended_.size());
  for (const auto& [handle, generation] : ended_) by_age.emplace_back(generation, handle);
  std::ranges::sort(by_age);
  by_age.resize(by_age.size() - kRememberedEnds);
  for (const auto& [generation, handle] : by_age) {
    ended_.erase(handle);
    const auto names = names_.find(handle);
    if (names == names_.end()) continue;
    names->second.erase(names->second.begin(), names->second.upper_bound(generation));
    if (names->second.empty()) names_.erase(names);
  }
}

Handles::Lifetime& Handles::lifetime(Handle handle) {
  const auto [entry, added] = living_.try_emplace(handle);
  Lifetime& found = entry->second;
  if (added) {
    found.handle = handle;
    if (const auto ended = ended_.extract(handle)) found.first = ended.mapped() + 1;
    found.last = generation_;
    for (const auto& [generation, name] : names_[handle]) offer(found, generation, name);
  }
  if (found.unheard != unheard_) {
    found.unheard = unheard_;
    drop_doubtful_name(found);
  }
  return found;
}

std::string_view Handles::name_or_variable(Handle handle) {
  const std::string_view given = name(handle);
  if (!given.empty() || handle == 0 || symbols_ == nullptr) return given;
  const SiteText* variable =
      symbols_->find(SymbolTable::kVariables, static_cast<std::uint32_t>(handle));
  return variable != nullptr ? std::string_view(variable->text) : given;
}

bool Handles::is_task(Handle handle) {
  const Lifetime& found = lifetime(handle);
  return found.task != kNone || is_task_kind(found.name.kind);
}

TaskId Handles::task(Handle handle) {
  Lifetime& found = lifetime(handle);
  if (found.task == kNone) {
    std::string text(name_or_variable(handle));
    if (text.empty()) text = made_up_name(handle);
    found.task = catalog_->lifetimes().begin_task(
        {.id = static_cast<std::int64_t>(handle), .name = std::move(text)});
    describe(found);
  }
  return found.task;
}

ObjectId Handles::object(Handle handle, ObjectKind likely) {
  Lifetime& found = lifetime(handle);
  if (found.object == kNone) {
    const std::uint32_t kind = found.name.kind;
    if (kind != TICKTRAIL_OTHER && kind < kKinds.size()) likely = kKinds[kind].kind;
    std::string text(name_or_variable(handle));
    if (text.empty()) {
      text = made_up_name(likely, handle);
    } else if (likely == ObjectKind::kNotification) {
      text += " notification";
    }
    found.object = catalog_->lifetimes().begin_object({.name = std::move(text), .kind = likely});
    describe(found);
  }
  return found.object;
}

}  // namespace ticktrail::recorder
