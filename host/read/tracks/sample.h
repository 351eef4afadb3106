#pragma once

#include <bit>
#include <variant>

#include "model/batch.h"

namespace ticktrail {

/// Makes `event` a sample of a counter. False if the value is not a number.
inline bool set_sample(Event& event, const Argument::Value& value) {
  event.kind = Kind::kCounter;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    event.flavor = flavor_of(NumberType::kSigned);
    event.value = *integer;
  } else if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
    event.flavor = flavor_of(NumberType::kUnsigned);
    event.value = static_cast<std::int64_t>(*natural);
  } else if (const auto* real = std::get_if<double>(&value)) {
    event.flavor = flavor_of(NumberType::kReal);
    event.value = std::bit_cast<std::int64_t>(*real);
  }
  return !std::holds_alternative<std::string_view>(value);
}

}  // namespace ticktrail
