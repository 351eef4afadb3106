#include "read/formats/ftrace/text_events.h"

#include <cstring>

#include "model/vocabulary.h"
#include "read/formats/ftrace/text_latency.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

// Most keys have four to sixteen letters, and two words that overlap compare those without a call.
template <class Word>
bool has_same_ends(const char* text, std::string_view key) {
  const std::size_t last = key.size() - sizeof(Word);
  return std::memcmp(text, key.data(), sizeof(Word)) == 0 &&
         std::memcmp(text + last, key.data() + last, sizeof(Word)) == 0;
}

bool starts_with_key(std::string_view text, std::string_view key) {
  if (text.size() <= key.size() || text[key.size()] != '=') return false;
  if (key.size() < 4 || key.size() > 16) return text.starts_with(key);
  return key.size() < 8 ? has_same_ends<std::uint32_t>(text.data(), key)
                        : has_same_ends<std::uint64_t>(text.data(), key);
}

// Where `key=` starts a word.
std::size_t find_key(std::string_view text, std::string_view key) {
  const std::size_t first = text.starts_with(' ') ? 1 : 0;
  if (starts_with_key(text.substr(first), key)) return first;
  for (std::size_t sign = key.size(); (sign = text.find('=', sign + 1)) != kNowhere;) {
    const std::size_t place = sign - key.size();
    if (text[place - 1] == ' ' && starts_with_key(text.substr(place), key)) return place;
  }
  return kNowhere;
}

// `key=value key=value`, where a text may hold spaces.
bool read_keyed(std::string_view text, std::span<const FieldUse> uses, Fields& fields) {
  std::string_view Fields::*unfinished = nullptr;
  for (const FieldUse& use : uses) {
    const std::size_t place = find_key(text, use.key);
    if (place == kNowhere) {
      if (use.optional) continue;
      return false;
    }
    if (unfinished != nullptr) fields.*unfinished = text.substr(0, place > 0 ? place - 1 : 0);
    text.remove_prefix(place + use.key.size() + 1);
    unfinished = use.text;
    if (use.number != nullptr && !take_number(text, fields.*use.number)) return false;
  }
  if (unfinished != nullptr) fields.*unfinished = trimmed(text);
  return true;
}

// trace-cmd's `name:pid [priority] rest`, where the name may hold anything.
bool read_short_task(std::string_view text, std::string_view& name, std::int64_t& pid,
                     std::int64_t& priority, std::string_view& rest) {
  const std::size_t bracket = text.rfind(" [");
  const std::size_t colon = text.rfind(':', bracket);
  if (bracket == kNowhere || colon == kNowhere) return false;
  name = text.substr(0, colon);
  rest = text.substr(bracket + 2);
  if (!is_number(text.substr(colon + 1, bracket - colon - 1), pid) ||
      !take_number(rest, priority) || !take(rest, ']')) {
    return false;
  }
  skip_spaces(rest);
  return true;
}

bool take_number_after(std::string_view& text, std::string_view label, std::int64_t& number) {
  std::string_view skipped;
  return take_until(text, label, skipped) && take_number(text, number);
}

bool read_fields(const EventType& type, std::string_view text, Fields& fields) {
  std::string_view part;
  if (read_keyed(text, type.uses, fields)) {
    // `trace-cmd report -R` prints the state's bits.
    if (!fields.state.empty() && is_digit(fields.state.front())) {
      std::int64_t bits = 0;
      take_number(fields.state, bits, take(fields.state, "0x") ? 16 : 10);
      fields.state = usual_state_letters(bits);
    }
    return true;
  }
  switch (type.meaning) {
    case Meaning::kSwitch:
      return take_until(text, " ==> ", part) &&
             read_short_task(part, fields.name, fields.id, fields.value, fields.state) &&
             read_short_task(text, fields.next_name, fields.next_id, fields.next_priority, part);
    case Meaning::kTracerSwitch:
    case Meaning::kTracerWake: return parse_tracer_line(text, fields) == type.meaning;
    case Meaning::kWake:
    case Meaning::kFirstWake:
      return read_short_task(text, fields.name, fields.id, fields.value, part);
    case Meaning::kRawEnter:
    case Meaning::kRawExit: return take(text, "NR ") && take_number(text, fields.id);
    case Meaning::kCallbackEntry:
      fields.name = take_until(text, ": function ", part) ? text : "";
      return !fields.name.empty();
    // The print formats of the latency tracers' records, which trace-cmd follows.
    case Meaning::kTimerLatency:
      return take_number_after(text, "context:", fields.id) &&
             take_number_after(text, "timer_latency:", fields.value);
    case Meaning::kNoise:
      return take_number_after(text, "noise:", fields.value) &&
             take_number_after(text, "max_sample:", fields.other_value);
    case Meaning::kHardwareLatency:
      return take_number_after(text, "inner:", fields.value) &&
             take_number_after(text, "outer:", fields.other_value);
    default: return false;
  }
}

Argument::Value value_of(std::string_view text) {
  std::int64_t number = 0;
  std::uint64_t natural = 0;
  if (is_number(text, number)) return number;
  if (std::string_view digits = text; take(digits, "0x") && is_number(digits, natural, 16)) {
    return natural;
  }
  return text;
}

// `key=value` pairs become arguments, and what comes before them stays text.
void attach_fields(Batch& batch, std::string_view text) {
  std::string_view key;
  const auto attach = [&](std::string_view value) {
    value = trimmed(value);
    if (value.ends_with(',')) value.remove_suffix(1);
    if (value.ends_with(']') && value.find('[') == kNowhere) value.remove_suffix(1);
    if (!key.empty()) return batch.attach(key, value_of(value));
    if (!value.empty()) batch.attach_text(value);
  };
  std::size_t start = 0;
  for (std::size_t sign = text.find('='); sign != kNowhere; sign = text.find('=', sign + 1)) {
    std::size_t word = sign;
    while (word > start && is_word(text[word - 1])) --word;
    const std::size_t end = word - (word > start && text[word - 1] == '[' ? 1 : 0);
    if (word == sign || (end > 0 && text[end - 1] != ' ')) continue;
    attach(text.substr(start, end - start));
    key = text.substr(word, sign - word);
    start = sign + 1;
  }
  attach(text.substr(start));
}

// A function's name may have a suffix, an offset and a module: `read.isra.0+0x1c/0x40 [ext4]`.
// The option `sym-addr` adds ` <address>`.
std::string_view take_symbol(std::string_view& text) {
  const std::string_view name = take_while(text, is_word_or_dot);
  if (text.starts_with("+0x")) {
    take_while(text, [](char each) { return is_word(each) || each == '+' || each == '/'; });
  }
  if (std::string_view module; text.starts_with(" [")) take_until(text, "]", module);
  if (std::string_view rest = text;
      take(rest, " <") && !take_word(rest).empty() && take(rest, '>')) {
    text = rest;
  }
  return name;
}

}  // namespace

const EventType& TextEvents::type_named(std::string_view name) {
  const auto found = types_.find(absl::string_view(name.data(), name.size()));
  if (found != types_.end()) return found->second;
  return types_.emplace(name, events_.type_named(name)).first->second;
}

const EventType* TextEvents::take_type(std::string_view& body) {
  std::string_view rest = body;
  std::string_view name = take_symbol(rest);
  if (name.empty() || !take(rest, ':')) return nullptr;
  // The lines of the `wakeup` tracers start with a pid and a colon.
  if (is_digit(name.front())) [[unlikely]] {
    if (Fields fields; parse_tracer_line(body, fields) != Meaning::kInstant) return nullptr;
  }
  // Such as `tracing_mark_write.llvm.123`.
  if (std::string_view suffix = name; take(suffix, "tracing_mark_write") && !suffix.empty()) {
    name = name.substr(0, name.find('.'));
  }
  skip_spaces(rest);
  body = rest;
  return &type_named(name);
}

bool TextEvents::add(Batch& batch, const EventType& type, std::string_view payload) {
  if (type.meaning == Meaning::kMarker || type.meaning == Meaning::kPrintk) {
    // trace-cmd prints the record's type, and then the function that wrote it.
    const bool is_marker = type.meaning == Meaning::kMarker;
    if (!is_marker || catalog_.site_name(type.site) == "print") {
      const EventType* writer = take_type(payload);
      // From `trace-cmd report -R`.
      if (std::string_view ip; payload.starts_with("ip=")) take_until(payload, " buf=", ip);
      if (!is_marker && writer != nullptr && writer->meaning != Meaning::kMarker) {
        events_.instant(writer->site);
        batch.attach_text(payload);
        return true;
      }
    }
    events_.marker(payload);
    return true;
  }
  if (type.meaning == Meaning::kCall) {
    add_call(batch, payload);
    return true;
  }
  Fields fields;
  const bool understood = read_fields(type, payload, fields);
  if (!understood) events_.instant(type.site);
  if (!understood || events_.apply(type, fields)) attach_fields(batch, payload);
  return understood;
}

// `sys_read(fd: 3, count: 1)` and `sys_read -> 0x1`.
bool TextEvents::add_syscall(Batch& batch, std::string_view body) {
  if (!take(body, "sys_")) return false;
  const std::string name(take_word(body));
  if (take(body, " -> ")) {
    events_.apply(type_named("sys_exit_" + name), {});
    const Argument::Value result = value_of(trimmed(body));
    const auto* bits = std::get_if<std::uint64_t>(&result);
    batch.attach("ret", bits != nullptr ? static_cast<std::int64_t>(*bits) : result);
    return true;
  }
  if (!take(body, '(')) return false;
  events_.apply(type_named("sys_enter_" + name), {});
  batch.attach_text(body.substr(0, body.rfind(')')));
  return true;
}

void TextEvents::add_call(Batch& batch, std::string_view text) {
  events_.instant(catalog_.intern_site(take_symbol(text)));
  if (std::string_view arguments; take_until(text, "<-", arguments)) {
    take(text, '-');
    batch.attach("caller", trimmed(text.substr(0, text.find(" <"))));
  }
}

bool TextEvents::add_tracer_line(std::string_view body) {
  Fields fields;
  const Meaning meaning = parse_tracer_line(body, fields);
  if (meaning != Meaning::kInstant) events_.apply({meaning}, fields);
  return meaning != Meaning::kInstant;
}

bool TextEvents::add_from_perf(Batch& batch, std::string_view body) {
  std::string_view name = take_while(body, [](char each) { return each != ' '; });
  skip_spaces(body);
  if (name.ends_with(':')) name.remove_suffix(1);
  if (const std::size_t colon = name.find(':'); colon != kNowhere) {
    return add(batch, EventType(type_named(name.substr(colon + 1))), body);
  }
  events_.instant(catalog_.intern_site(name));
  if (!body.empty()) batch.attach_text(body);
  return true;
}

bool TextEvents::add_unnamed(Batch& batch, std::string_view body) {
  if (add_tracer_line(body)) return true;
  std::string_view rest = body;
  if (!take_symbol(rest).empty() && (trimmed(rest).empty() || rest.find(" <-") != kNowhere)) {
    add_call(batch, body);
  } else if (body.starts_with("<stack trace") || body.starts_with("<user stack trace")) {
    events_.instant(catalog_.intern_site(body[1] == 's' ? "kernel_stack" : "user_stack"));
  } else if (!add_syscall(batch, body)) {
    events_.instant(catalog_.intern_site(kUnknownName));
    batch.attach_text(body);
    return false;
  }
  return true;
}

bool TextEvents::add_comment(Batch& batch, std::string_view text) {
  if (add_syscall(batch, text) || add_tracer_line(text)) return true;
  std::string_view rest = text;
  const std::string_view name = take_word(rest);
  if (rest.starts_with(": ") &&
      (rest.find('=') != kNowhere || tracepoint_named(name).meaning != Meaning::kInstant)) {
    return add(batch, type_named(name), trimmed(rest.substr(1)));
  }
  events_.marker(text);
  return true;
}

}  // namespace ticktrail::ftrace
