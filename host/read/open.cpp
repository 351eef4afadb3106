#include <algorithm>

#include "model/error.h"
#include "model/lifetimes.h"
#include "model/notes.h"
#include "read/formats/ftrace/futexes.h"
#include "read/reader.h"

namespace ticktrail {
namespace {

class CheckedReader final : public Reader {
 public:
  explicit CheckedReader(const ReadContext& context) : context_(context) {}

  bool read(Batch& batch) override {
    try {
      if (!reader_) reader_ = recognise(context_.input).open(context_);
      const bool more = read_with_futexes(batch);
      any_ = any_ || std::ranges::any_of(batch.events(), [](const Event& event) {
               return is_recorded(event.kind) || event.kind == Kind::kWindowStart ||
                      (event.kind == Kind::kGap && event.value > 0);
             });
      if (!any_)
        has_pause_ |= std::ranges::any_of(batch.events(), [](const Event& event) {
          return event.kind == Kind::kGap &&
                 event.flavor_as<GapCause>() == GapCause::kBetweenSnapshots;
        });
      if (!more && !any_) fail_as_empty();
      return more;
    } catch (const std::exception& error) {
      throw Error("{}: {}", context_.input.name(), error.what());
    }
  }

 private:
  bool read_with_futexes(Batch& batch) {
    while (!futexes_.release(batch, !has_more_folded_) && has_more_folded_) {
      has_more_folded_ = read_folded(batch);
      futexes_.hold(batch);
      if (!batch.empty()) break;
    }
    return has_more_folded_ || futexes_.holds_events();
  }

  bool read_folded(Batch& batch) {
    Lifetimes& lifetimes = context_.catalog.lifetimes();
    while (!lifetimes.release(batch, has_more_ ? 0 : Lifetimes::kAll) && has_more_) {
      has_more_ = reader_->read(batch);
      lifetimes.hold(batch);
      if (!batch.empty()) break;
    }
    if (has_more_ || lifetimes.holds_events()) return true;
    lifetimes.update_rows();
    return false;
  }

  [[noreturn]] void fail_as_empty() const {
    if (const Note* altered = context_.catalog.find_note(NoteKind::kBytesAltered)) {
      throw Error("{}", altered->text);
    }
    std::string causes = has_pause_ ? "; nothing was caught while it was recorded" : "";
    for (const auto& [key, note] : context_.catalog.notes()) causes += "; " + note.text;
    throw Error("it holds no events{}", causes.empty() ? "; check that recording was on" : causes);
  }

  ReadContext context_;
  std::unique_ptr<Reader> reader_;
  ftrace::Futexes futexes_{context_.catalog};
  bool has_more_ = true;
  bool has_more_folded_ = true;
  bool any_ = false;
  bool has_pause_ = false;
};

}  // namespace

std::unique_ptr<Reader> open_reader(const ReadContext& context) {
  if (context.input.cut_short()) {
    context.catalog.note(NoteKind::kCutShort,
                         context.input.name() + " ends before its compressed data does");
  }
  return std::make_unique<CheckedReader>(context);
}

}  // namespace ticktrail
