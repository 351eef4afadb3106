#include "analyze/measure/chain_tracker.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/labels.h"
#include "model/notes.h"
#include "model/vocabulary.h"

namespace ticktrail {
namespace {

// For each length, so that the many accidental long chains of a busy Linux leave room for others.
constexpr std::size_t kChainsOfALength = 2000;
// Of one queue.
constexpr std::int64_t kMessages = 1024;

/// Whether the route has already gone from its last task to `next`, as in a game of ping-pong.
bool repeats(const Route& route, TaskId next) {
  const std::span<const Leg> legs = route.legs();
  return std::ranges::adjacent_find(legs, [&](const Leg& from, const Leg& to) {
           return !from.is_handler && from.id == legs.back().id && to.id == next;
         }) != legs.end();
}

/// Whether the route's last task had the work from `sender`.
bool came_from(const Route& route, const Leg& sender) {
  if (route.size < 2) return false;
  const Leg& leg = route.storage[route.size - 2];
  return leg.id == sender.id && leg.begin == sender.begin;
}

}  // namespace

std::string Chain::name(const Catalog& catalog) const {
  return fmt::format("{},{}", catalog.name(from), task_label(catalog, tasks.back()));
}

std::string Chain::describe(const Catalog& catalog, const Words& words) const {
  std::string text(catalog.name(from));
  for (const TaskId task : tasks) text.append(" > ").append(words.distinct_task(task));
  return text;
}

void ChainTracker::on_begin(const Span& span) {
  if (span.kind == SpanKind::kLockWait) {
    tasks_[span.owner].wants_lock = true;
  } else if (is_interrupt(span.kind) && span.owner_kind == LaneOwner::kCore) {
    cores_[span.owner].handlers.push_back(
        {span.begin, span.subject, static_cast<CoreId>(span.owner), true});
  }
}

void ChainTracker::on_end(const Span& span) {
  if (span.kind == SpanKind::kLockWait) {
    tasks_[span.owner].wants_lock = false;
  } else if (is_interrupt(span.kind) && span.owner_kind == LaneOwner::kCore) {
    std::vector<Leg>& handlers = cores_[span.owner].handlers;
    if (!handlers.empty()) handlers.pop_back();
    if (handlers.empty() && span.actor.task != kNone)
      tasks_[span.actor.task].cpu -= span.end - span.begin;
  }
}

void ChainTracker::on_state(const StateChange& change) {
  TaskRecord& task = tasks_[change.task];
  if (change.from == TaskState::kRunning) task.cpu += change.time - change.since;
  if (change.late > 0) task.late = change.late;
  if (change.to == TaskState::kReady) {
    wake(task, change);
  } else if (change.to != TaskState::kRunning && change.to != TaskState::kPreempted) {
    wait(task, change);
  }
}

void ChainTracker::wake(TaskRecord& task, const StateChange& change) {
  // A task's first run is its start-up. A window's first states come with no waker.
  const Actor& waker = change.actor;
  const bool restated =
      change.from == TaskState::kUnknown && waker.task == kNone && waker.core == kNoCore;
  if (std::exchange(task.is_new, false) || restated || task.waits_for_lock) return;
  if (task.woken_at != kUnstated || catalog_.tasks()[task.id].idle) return;
  task.woken_at = change.time;
  task.late = task.cpu = task.messages = 0;
  task.awaits_message = task.source != kNone;
  const bool has_waker =
      waker.interrupt != kNone || (waker.task != kNone && !catalog_.tasks()[waker.task].idle);
  if (!has_waker || task.waits_for_room) return;
  pass_on(waker, change.time, task.woken.route);
  task.woken.goes_on = false;
  extend(task.woken.route, task, change.time);
}

void ChainTracker::wait(TaskRecord& task, const StateChange& change) {
  const ObjectKind awaited =
      change.object == kNone ? ObjectKind::kOther : catalog_.objects()[change.object].kind;
  const bool awaits_lock = awaited == ObjectKind::kMutex ||
                           (awaited == ObjectKind::kSemaphore && queue_of(change.object).is_lock);
  task.waits_for_lock = is_blocked(change.to) && (task.wants_lock || awaits_lock);
  if (task.waits_for_lock) return;
  const bool unfinished = change.to == TaskState::kUnknown;
  // Nothing is measured across a gap. A task's last run is its shut-down, and no response.
  if ((unfinished && !ended_) || change.to == TaskState::kDead) {
    task.woken.route.size = task.received.route.size = 0;
  } else if (task.woken_at != kUnstated) {
    const Nanos begin = task.woken_at - task.late;
    listener_.on_response(
        {begin, change.time - begin, {task.id}, unfinished, {}, task.late > 0, task.messages},
        std::max<Nanos>(task.cpu, 0));
  }
  finish(task.woken, change.time, unfinished);
  finish(task.received, change.time, unfinished);
  task.woken_at = kUnstated;
  task.awaits_message = false;
  task.source = change.object;
  // It would not wait if a notification were still pending.
  if (awaited == ObjectKind::kNotification) queue_of(change.object).keep_newest(0);
  task.waits_for_room = awaited == ObjectKind::kQueue && queue_of(change.object).level > 0;
}

void ChainTracker::on_transfer(const Event& event, const Actor& actor, Details details) {
  if (event.flavor != 0) return;
  Queue& queue = queue_of(event.subject);
  // Other objects, such as notifications, count as holding the first signal since the last receive.
  const ObjectKind kind = catalog_.objects()[event.subject].kind;
  const bool counts = kind == ObjectKind::kQueue || kind == ObjectKind::kSemaphore;
  const bool sends = event.kind == Kind::kSend;
  if (kind == ObjectKind::kSemaphore && actor.interrupt == kNone) {
    if (!sends) queue.taker = actor.task;
    if (sends) queue.is_lock = queue.taker == actor.task && actor.task != kNone;
    if (queue.is_lock) return queue.keep_newest(0);
  }
  queue.level = !counts            ? std::int64_t{sends}
                : event.value >= 0 ? event.value
                                   : std::max<std::int64_t>(queue.level + (sends ? 1 : -1), 0);
  const auto level = static_cast<std::size_t>(std::min(queue.level, kMessages));
  if (sends) {
    if (!counts && queue.size() > 0) return;
    Message& message = queue.messages.emplace_back();
    message.sent_at = event.time;
    pass_on(actor, event.time, message.route);
    // The order of what is in the queue is no longer known after a send to its front.
    const bool to_front = level > 1 && !details.empty() && details.has(kToFrontArgument);
    return queue.keep_newest(to_front ? 0 : level);
  }
  if (actor.task != kNone && actor.interrupt == kNone) {
    // The level says whether the message taken is one that was seen to be sent.
    const bool known = queue.size() > level;
    receive(tasks_[actor.task], event.subject,
            known ? &queue.messages[queue.messages.size() - level - 1] : nullptr, event.time);
  }
  queue.keep_newest(level);
}

void ChainTracker::receive(TaskRecord& task, ObjectId queue, const Message* message, Nanos now) {
  const ObjectKind kind = catalog_.objects()[queue].kind;
  const Leg* sender = message != nullptr ? &message->route.legs().back() : nullptr;
  const bool woke_it = sender != nullptr && came_from(task.woken.route, *sender);
  if (task.source == kNone && woke_it) {
    task.source = queue;  // It was waiting for this, though the trace did not show that.
    return;
  }
  // From anywhere else it takes a free buffer or a permit, and goes on with the same work.
  const bool polls = task.source == kNone && kind == ObjectKind::kQueue;
  if (queue != task.source && !polls) return;
  task.messages += polls ? 0 : 1;
  if (std::exchange(task.awaits_message, false)) {
    if (woke_it || sender == nullptr || kind == ObjectKind::kEventGroup) return;
    // A handler that is not traced sends in the name of the task that it interrupts.
    const Route& woken = task.woken.route;
    if (woken.size > 1 && woken.storage[woken.size - 2].is_handler && !sender->is_handler &&
        message->sent_at <= task.woken_at) {
      return;
    }
    // The waker was not the sender. While its scheduler is suspended, a kernel puts off wake-ups.
    task.woken.route.size = 0;
  } else if (!polls) {
    finish(task.woken, now);
  }
  finish(task.received, now);
  if (sender == nullptr || (!sender->is_handler && (sender->id == kNone || sender->id == task.id)))
    return;
  task.received = {message->route};
  extend(task.received.route, task, message->sent_at);
}

Route ChainTracker::route_of(const Actor& actor, Nanos now) {
  Route route;
  find_route(actor, now, route);
  return route;
}

ChainTracker::Work* ChainTracker::find_route(const Actor& actor, Nanos now, Route& route) {
  if (actor.interrupt == kNone && actor.task != kNone) {
    TaskRecord& task = tasks_[actor.task];
    Work& work = task.received.route.size > 0 ? task.received : task.woken;
    if (work.route.size > 0) {
      route = work.route;
      return &work;
    }
  }
  route.chain = kNone;
  route.size = 1;
  Leg& own = route.storage[0];
  if (actor.interrupt == kNone) {
    own = {-kMaxTime, actor.task, actor.core};
    return nullptr;
  }
  // Where the entry is not in the trace, the first that is seen of the handler stands for it.
  own = {now, actor.interrupt, actor.core, true};
  if (actor.core != kNoCore) {
    const std::vector<Leg>& handlers = cores_[actor.core].handlers;
    if (!handlers.empty() && handlers.back().id == actor.interrupt)
      own.begin = handlers.back().begin;
  }
  return nullptr;
}

void ChainTracker::pass_on(const Actor& actor, Nanos now, Route& route) {
  if (Work* work = find_route(actor, now, route)) work->goes_on = true;
}

void ChainTracker::extend(Route& route, TaskRecord& task, Nanos now) {
  route.chain = chain_for(route, task);
  if (route.size == Route::kLegs) {
    std::shift_left(route.storage.begin(), route.storage.end(), 1);
    --route.size;
  }
  route.storage[route.size++] = {now, task.id};
}

ChainId ChainTracker::chain_for(const Route& route, TaskRecord& task) {
  const bool is_first = route.legs().back().is_handler;
  if (!is_first && (route.chain == kNone || route.size == Route::kLegs)) return kNone;
  const NameId from = catalog_.sites()[route.storage[0].id].name;
  const std::uint64_t key = is_first ? std::uint64_t{1} << 32 | from : route.chain;
  if (std::exchange(task.last_key, key) == key) return task.last_chain;
  if (const auto known = chain_ids_.find(std::pair(key, task.id)); known != chain_ids_.end()) {
    return task.last_chain = known->second;
  }
  if (repeats(route, task.id)) return task.last_chain = kNone;
  if (chains_by_length_[route.size] == kChainsOfALength) {
    catalog_.note(NoteKind::kTooManyChains, "there are too many different chains to measure all");
    return task.last_chain = kNone;
  }
  ++chains_by_length_[route.size];
  Chain chain = is_first ? Chain{from} : chains_[route.chain];
  chain.tasks.push_back(task.id);
  task.last_chain = chain_ids_[{key, task.id}] = static_cast<ChainId>(chains_.size());
  chains_.push_back(std::move(chain));
  return task.last_chain;
}

void ChainTracker::finish(Work& work, Nanos now, bool unfinished) {
  const std::span<const Leg> legs = work.route.legs();
  work.route.size = 0;
  if (legs.empty() || work.route.chain == kNone) return;
  finished_.begin = legs.front().begin;
  finished_.duration = std::max<Nanos>(now - finished_.begin, 0);
  finished_.place.task = legs.back().id;
  finished_.unfinished = unfinished;
  finished_.legs.assign(legs.begin(), legs.end());
  listener_.on_chain(work.route.chain, finished_, work.goes_on);
}

ChainTracker::Queue& ChainTracker::queue_of(ObjectId id) {
  Queue& queue = queues_[id];
  if (queue.epoch != epoch_) queue = {id, epoch_};
  return queue;
}

void ChainTracker::Queue::keep_newest(std::size_t count) {
  first = messages.size() - std::min(count, size());
  if (first < size()) return;
  messages.erase(messages.begin(), messages.begin() + static_cast<std::ptrdiff_t>(first));
  first = 0;
}

}  // namespace ticktrail
