#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace ticktrail {

/// A row for each id of the catalog that has been asked for. Other ids cost a pointer each. `Row`
/// starts with its `id`.
template <class Row>
class Rows {
 public:
  [[gnu::always_inline]] Row& operator[](std::uint32_t id) {
    if (id >= by_id_.size() || by_id_[id] == nullptr) [[unlikely]] {
      add(id);
    }
    return *by_id_[id];
  }
  const Row* find(std::uint32_t id) const { return id < by_id_.size() ? by_id_[id] : nullptr; }

  std::size_t size() const { return rows_.size(); }
  // In the order of first use.
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }
  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }

 private:
  [[gnu::noinline]] void add(std::uint32_t id) {
    if (id >= by_id_.size()) by_id_.resize(std::size_t{id} + 1);
    by_id_[id] = &rows_.emplace_back();
    rows_.back().id = id;
  }

  std::vector<Row*> by_id_;
  std::deque<Row> rows_;
};

}  // namespace ticktrail
