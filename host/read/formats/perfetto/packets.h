#pragma once

#include <functional>
#include <string_view>

#include "io/input.h"
#include "io/unpack.h"
#include "model/catalog.h"

namespace ticktrail::perfetto {

bool is_perfetto(std::string_view head, Input& input);

/// Gives each packet of the file to `take`. A packet for which that throws protozero::exception is
/// counted as damaged, and `on_damage` is called.
class PacketWalk {
 public:
  PacketWalk(Catalog& catalog, std::function<void(std::string_view)> take,
             std::function<void()> on_damage)
      : catalog_(catalog), take_(std::move(take)), on_damage_(std::move(on_damage)) {}

  void walk(Input& input);
  /// For `take` to call with the contents of a field of compressed packets.
  void walk_compressed(std::string_view packed, Compression compression);

 private:
  void give(std::string_view packet);

  Catalog& catalog_;
  std::function<void(std::string_view)> take_;
  std::function<void()> on_damage_;
  std::uint64_t offset_ = 0;
  std::string unpacked_;
  bool unpacking_ = false;
};

}  // namespace ticktrail::perfetto
