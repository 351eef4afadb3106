#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyze/explain/cause.h"
#include "analyze/show/json.h"
#include "analyze/show/terminal.h"

namespace ticktrail {

/// Who is to blame for an instance's extra time.
struct Culprit {
  /// The task or handler, or empty if the trace does not tell.
  std::string actor;
  /// The innermost zone that it was in, if any.
  std::string zone;
  bool is_handler = false;
  /// The time was the instance's own, spent running.
  bool is_own = false;
  /// What to call it: the actor, or the zone where that says more. With no actor it may be the task
  /// that was waited for, which can itself have been held up.
  std::string name;

  /// `logger (in flush)`.
  std::string actor_in_zone() const;
  /// The sentence for a task that kept something from starting; `how` it most likely did so.
  std::string kept_the_core(std::string_view how) const;
};

/// Why one instance took as long as it did.
class Explanation {
 public:
  /// `name` is that of the zone, interrupt, chain or task. The catalog is that of a whole pass.
  Explanation(const Catalog& catalog, Nanos origin, std::string name, const Instance& instance,
              const Account& account, const Account* typical = nullptr);

  const Instance& instance() const { return instance_; }
  /// They add up to the duration. For an instance that passes from task to task they are its legs.
  const std::vector<Cause>& causes() const { return causes_; }
  /// A sentence or two on the cause that matters most.
  std::string main_cause() const;
  /// The same, and how much of the extra time it explains.
  std::string diagnosis() const;
  Culprit culprit() const;
  /// The tasks that have a real part in it, its own first.
  std::vector<TaskId> tasks() const;
  /// The options that make `open` show the instance and its tasks.
  std::string window() const;

  /// Where the time went, a row a cause, indented as they nest.
  Table table() const;
  void write(Json& json) const;
  /// All but the text.
  void write_figures(Json& json) const;
  /// The diagnosis, the table, and `open`, the command that shows the trace, with the window.
  void write(Terminal& terminal, std::string_view open) const;

 private:
  /// A cause, and whose time it is.
  struct Charge {
    std::string who;
    std::string name;  ///< `who` with no id.
    bool is_handler;
    const Cause* cause;
  };

  /// The outermost causes, or those within the legs; the longest first.
  std::vector<Charge> charges() const;
  std::optional<Charge> main_charge() const;
  Culprit follow_blame() const;
  /// It is about whatever had a core, not about a task or a span.
  bool is_of_core() const;
  std::string sentence(const std::string& who, const Cause& cause, bool nested) const;
  std::string label(const Cause& cause, bool of_core) const;
  void add_rows(const std::vector<Cause>& causes, std::size_t depth, bool of_core,
                std::vector<Record>& rows) const;
  void write(Json& json, const Cause& cause, const std::string& own_name) const;

  const Catalog& catalog_;
  Words words_;
  std::string name_;
  Instance instance_;
  std::optional<Nanos> typical_duration_;
  /// Taking samples may have cost all of the extra time, so nobody is blamed.
  bool may_be_sampler_ = false;
  std::vector<Cause> causes_;
};

/// The options that make `open` show a stretch of time, or a moment, with some more around it and
/// with the first few of `tasks` in view.
std::string window_around(const Instance& stretch, const std::vector<TaskId>& tasks,
                          const Words& words);

/// Gives the command that shows a window. `open` is empty if the input cannot be read again.
void write_open(Terminal& terminal, std::string_view open, std::string_view window);
void write_open(Json& json, std::string_view open, std::string_view window);

}  // namespace ticktrail
