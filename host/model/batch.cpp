#include "model/batch.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "model/error.h"
#include "model/limits.h"

namespace ticktrail {
namespace {

// Details are protobuf fields. A key is followed by one of the four values.
enum Field : protozero::pbf_tag_type {
  kText = 1,
  kKey,
  kSigned,
  kUnsigned,
  kReal,
  kString,
  kCallers
};

std::string_view view_of(protozero::data_view view) { return {view.data(), view.size()}; }

template <class Value>
Value argument_or(Details details, std::string_view key, Value otherwise) {
  for (Argument argument; details.take(argument);) {
    const auto* value = std::get_if<Value>(&argument.value);
    if (argument.key == key && value != nullptr) return *value;
  }
  return otherwise;
}

}  // namespace

std::string_view Details::text() const {
  protozero::pbf_reader fields(bytes_.data(), bytes_.size());
  return fields.next(kText, protozero::pbf_wire_type::length_delimited) ? view_of(fields.get_view())
                                                                        : std::string_view();
}

bool Details::take(Argument& argument) {
  using protozero::pbf_wire_type;
  using protozero::tag_and_type;
  protozero::pbf_reader fields(bytes_.data(), bytes_.size());
  if (!fields.next(kKey, pbf_wire_type::length_delimited)) return false;
  argument.key = view_of(fields.get_view());
  if (!fields.next()) return false;
  switch (fields.tag_and_type()) {
    case tag_and_type(kSigned, pbf_wire_type::varint): argument.value = fields.get_sint64(); break;
    case tag_and_type(kUnsigned, pbf_wire_type::varint):
      argument.value = fields.get_uint64();
      break;
    case tag_and_type(kReal, pbf_wire_type::fixed64): argument.value = fields.get_double(); break;
    case tag_and_type(kString, pbf_wire_type::length_delimited):
      argument.value = view_of(fields.get_view());
      break;
    default: return false;
  }
  bytes_ = view_of(fields.data());
  return true;
}

bool Details::has(std::string_view key) const {
  Details rest = *this;
  for (Argument argument; rest.take(argument);) {
    if (argument.key == key) return true;
  }
  return false;
}

std::int64_t Details::integer(std::string_view key) const {
  return argument_or(*this, key, kUnstated);
}

std::string_view Details::string(std::string_view key) const {
  return argument_or(*this, key, std::string_view());
}

void Details::stack_of(const Event& sample, std::vector<SiteId>& stack) const {
  stack.assign(1, sample.subject);
  protozero::pbf_reader fields(bytes_.data(), bytes_.size());
  if (!fields.next(kCallers, protozero::pbf_wire_type::length_delimited)) return;
  for (const SiteId caller : fields.get_packed_uint32()) {
    // One more than the limit is enough for Batch::add_sample to see that it is too deep.
    if (stack.size() > limits::kStackDepth) break;
    stack.push_back(caller);
  }
}

void refuse_long_details() {
  throw Error("an event has more than {} MiB of arguments, which is the limit",
              limits::kRecordBytes >> 20);
}

// The steps add up to exactly kEnough, so a full batch that is kept has no spare room.
void Batch::grow() { events_.resize(size_ + std::clamp<std::size_t>(size_, 16, kEnough / 4)); }

void Batch::add_sample(Event event, std::span<const SiteId> stack, StackExtent extent) {
  if (stack.size() > limits::kStackDepth) {
    stack = stack.first(limits::kStackDepth);
    extent = StackExtent::kPartial;
  }
  event.kind = Kind::kSample;
  event.subject = stack.front();
  event.flavor = flavor_of(extent);
  add(event, {});
  if (stack.size() == 1) return;
  protozero::pbf_writer(details_of_last())
      .add_packed_uint32(kCallers, stack.begin() + 1, stack.end());
}

void Batch::attach_text(std::string_view text) {
  protozero::pbf_writer(details_of_last()).add_string(kText, text.data(), text.size());
}

void append_argument(std::string& details, std::string_view key, const Argument::Value& value) {
  protozero::pbf_writer fields(details);
  fields.add_string(kKey, key.data(), key.size());
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    fields.add_string(kString, text->data(), text->size());
  } else if (const auto* real = std::get_if<double>(&value)) {
    fields.add_double(kReal, *real);
  } else if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
    fields.add_uint64(kUnsigned, *natural);
  } else {
    fields.add_sint64(kSigned, std::get<std::int64_t>(value));
  }
}

void Batch::clear() {
  size_ = 0;
  details_starts_.clear();
  arena_.clear();
}

Details Batch::stored_details(std::uint32_t index) const {
  const std::size_t start = details_starts_[index - 1];
  const std::size_t end = index < details_starts_.size() ? details_starts_[index] : arena_.size();
  return Details(std::string_view(arena_).substr(start, end - start));
}

std::string& Batch::details_of_last() {
  // A few bytes can refer to a long text, again and again.
  if (arena_.size() > limits::kRecordBytes) refuse_long_details();
  if (events().back().details == 0) {
    details_starts_.push_back(static_cast<std::uint32_t>(arena_.size()));
    events().back().details = details_starts_.size() & Event::kMaxDetails;
  }
  return arena_;
}

}  // namespace ticktrail
