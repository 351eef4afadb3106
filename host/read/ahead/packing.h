// Numbers, plain structs and texts as bytes, for this process alone to read back.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace ticktrail {

template <class Value>
void pack(std::string& bytes, const Value& value) {
  if constexpr (std::is_convertible_v<Value, std::string_view>) {
    pack(bytes, value.size());
    bytes += value;
  } else {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

/// Takes the value off the front of `bytes`.
template <class Value>
Value unpack(std::string_view& bytes) {
  if constexpr (std::is_convertible_v<Value, std::string_view>) {
    const auto size = unpack<std::size_t>(bytes);
    bytes.remove_prefix(size);
    return Value(bytes.data() - size, size);
  } else {
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
    return value;
  }
}

}  // namespace ticktrail
