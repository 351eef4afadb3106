#include "analyze/report/view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "model/error.h"
#include "model/labels.h"

namespace ticktrail {
namespace {

using enum Category;

/// The kinds of event that a table is made of. One that is not listed is always shown.
bool is_wanted(const Table& table, const Selection& selection) {
  static const std::multimap<std::string_view, Category> kSources{
      {"cores", kScheduling},    {"tasks", kScheduling},  {"running", kScheduling},
      {"waiting", kScheduling},  {"chains", kScheduling}, {"periodic", kScheduling},
      {"periodic", kInterrupts}, {"irqs", kInterrupts},   {"softirqs", kInterrupts},
      {"zones", kZones},         {"zones", kFunctions},   {"zones", kSyscalls},
      {"locks", kLocks},         {"queues", kQueues},     {"heaps", kHeaps},
      {"unfreed", kHeaps},       {"counters", kCounters}, {"states", kStates},
      {"flows", kFlows},         {"marks", kMarks},       {"logs", kLogs}};
  if (table.key.starts_with("profile")) return selection.has(kSamples);
  const auto [first, last] = kSources.equal_range(table.key);
  return first == last ||
         std::any_of(first, last, [&](const auto& entry) { return selection.has(entry.second); });
}

Value field_of(const Record& record, std::string_view key) {
  const auto found = std::ranges::find(record, key, &Field::key);
  return found != record.end() ? found->value : Value();
}

}  // namespace

std::vector<Table> ReportView::apply(std::vector<Table> tables, const Catalog& catalog) const {
  std::erase_if(tables, [&](const Table& table) { return !is_wanted(table, selection); });
  std::set<Value> names, ids;
  TaskKeys keys;
  for (TaskId task = 0; !selection.tasks.empty() && task < catalog.tasks().size(); ++task) {
    if (!selection.tasks.contains(keys.next(catalog.tasks()[task]))) continue;
    names.emplace(task_label(catalog, task));
    ids.emplace(catalog.tasks()[task].id);
  }
  for (Table& table : tables) {
    const auto is_selected = [&](const Record& row) {
      const bool is_named = names.contains(field_of(row, "name"));
      if (table.key == "tasks") {
        // A row that stands for several lifetimes has no id.
        const Value id = field_of(row, "id");
        return is_named && (id.index() == 0 || ids.contains(id));
      }
      if (field_of(row, "kind") == Value(std::string("task"))) return is_named;
      if (const Value via = field_of(row, "via"); via.index() != 0) {
        const auto is_among = [&](const std::string& name) { return names.contains(name); };
        return names.contains(field_of(row, "to")) ||
               std::ranges::any_of(std::get<std::vector<std::string>>(via), is_among);
      }
      const Value task = field_of(row, "task");
      return task.index() == 0 || names.contains(task);
    };
    if (!selection.tasks.empty()) table = filtered(table, is_selected);
    if (!sort.empty()) table = sorted_by(table, sort).value_or(table);
  }
  return tables;
}

void ReportView::check_sort(const std::vector<Table>& tables) const {
  if (sort.empty()) return;
  std::set<std::string_view> columns;
  for (const Table& table : tables) {
    if (table.size == 0) continue;
    const Record first = table.row(0);
    if (find_column(first, sort)) return;
    for (const Field& field : first) columns.insert(field.heading);
  }
  columns.erase("");
  throw Error("--sort {}: no table of this trace has that column; there are {}", sort,
              fmt::join(columns, ", "));
}

}  // namespace ticktrail
