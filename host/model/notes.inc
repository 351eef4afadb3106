// Every note: its name in the code, its key in JSON and in trail files, its severity, and what the
// user should do. A key never changes. After a change, run scripts/list-notes.
// clang-format off

// Any input
TICKTRAIL_NOTE(kCutShort, "cut_short", kLoss, "Figures cover only what is there. Copy the file again, or let the recording end.")
TICKTRAIL_NOTE(kInstructionsBesideTime, "instructions_beside_time", kWarning, "Do not compare the times of that input with those of the others.")
TICKTRAIL_NOTE(kNotAligned, "not_aligned", kWarning, "Give --align a mark that the inputs share, or an offset.")
TICKTRAIL_NOTE(kClockRateDiffers, "clock_rate_differs", kWarning, "Check the clock rate that the firmware passes to ticktrail_start.")
TICKTRAIL_NOTE(kFoldedLifetimes, "folded_lifetimes", kInfo, "Reports give the number of lifetimes in each row. Exports show them as one thread, under the id of the first.")

// The timeline
TICKTRAIL_NOTE(kOutOfOrder, "out_of_order", kWarning, "Check that all cores use one clock.")
TICKTRAIL_NOTE(kMissingSwitch, "missing_switch", kWarning, "Record every context switch, with no filter.")
TICKTRAIL_NOTE(kBeginWithoutEnd, "begin_without_end", kWarning, "Look for an early return between a begin and its end.")
TICKTRAIL_NOTE(kEndWithoutBegin, "end_without_begin", kInfo, "Expected at the start of a trace and after a gap. Elsewhere, look for a missing begin.")
TICKTRAIL_NOTE(kEndNotRecorded, "end_not_recorded", kInfo, "Record exits as well as entries to time these spans.")
TICKTRAIL_NOTE(kInterruptWithoutExit, "interrupt_without_exit", kWarning, "Trace the exit on every path out of the handler.")
TICKTRAIL_NOTE(kExitWithoutEntry, "exit_without_entry", kInfo, "Expected at the start of a trace and after a gap. Elsewhere, trace the handler's entry.")
TICKTRAIL_NOTE(kGiveWithoutTake, "give_without_take", kInfo, "Expected at the start of a trace and after a gap. Elsewhere, trace every take.")
TICKTRAIL_NOTE(kTakeWithoutGive, "take_without_give", kWarning, "Trace every give of the lock.")
TICKTRAIL_NOTE(kTooManyBlocks, "too_many_blocks", kWarning, "Take heap sizes as lower bounds, or look at a shorter window.")
TICKTRAIL_NOTE(kTooManyChains, "too_many_chains", kInfo, "Look at a shorter window to see the others.")
TICKTRAIL_NOTE(kTooManyWaits, "too_many_waits", kWarning, "Look at the waits of one task at a time, with explain --task.")
TICKTRAIL_NOTE(kTooManyFlows, "too_many_flows", kWarning, "End each flow that is begun.")

// The recorder
TICKTRAIL_NOTE(kWrongBuild, "wrong_build", kWarning, "Give --symbols the ELF file of the build that is running.")
TICKTRAIL_NOTE(kUnnamedSites, "unnamed_sites", kWarning, "Give the firmware's ELF file with --symbols. Under record, use fewer or shorter names.")
TICKTRAIL_NOTE(kUnnamedFunctions, "unnamed_functions", kWarning, "Give the firmware's ELF file with --symbols. Under record, link the library at start.")
TICKTRAIL_NOTE(kUnprivilegedCode, "unprivileged_code", kWarning, "Record them through a system call, or define TICKTRAIL_PRIVILEGED if there are none. See docs/unprivileged.md.")
TICKTRAIL_NOTE(kNamesLost, "names_lost", kWarning, "Give the recorder more memory, raise TICKTRAIL_NAME_BYTES, or start the recorder before creating tasks and objects.")
TICKTRAIL_NOTE(kClockWrong, "clock_wrong", kWarning, "Trust no time in it. Give ticktrail_start the counter's real rate, and use a clock that runs in sleep.")
TICKTRAIL_NOTE(kSourceBroke, "source_broke", kLoss, "Figures cover only what came before. Check the link, and capture again.")
TICKTRAIL_NOTE(kBytesAltered, "bytes_altered", kLoss, "Capture again, over a link that passes every byte as it is.")
TICKTRAIL_NOTE(kClockStopped, "clock_stopped", kWarning, "Use a timer of the chip as the clock. SysTick needs TRAIL_IRQ or ticktrail_tick in its handler, and cannot time masked interrupts.")
TICKTRAIL_NOTE(kNoClock, "no_clock", kLoss, "Use a timer of the chip as the clock, or start SysTick and begin its handler with TRAIL_IRQ or ticktrail_tick.")
TICKTRAIL_NOTE(kClockUnchecked, "clock_unchecked", kWarning, "If the core never sleeps, define TICKTRAIL_CYCLE_COUNTER. Otherwise use a timer of the chip, or on a Cortex-M run SysTick with a hook.")
TICKTRAIL_NOTE(kRestarts, "restarts", kWarning, "If the restart was not intended, look at the last events before it.")
TICKTRAIL_NOTE(kEventsBeforeStart, "events_before_start", kInfo, "Start the capture before the firmware to see them.")
TICKTRAIL_NOTE(kEarlyText, "early_text", kInfo, "Call ticktrail_start earlier to keep them.")
TICKTRAIL_NOTE(kFramesSkipped, "frames_skipped", kLoss, "Start the capture before the firmware, and check the link for damage.")
TICKTRAIL_NOTE(kFamiliesOff, "families_off", kLoss, "Take their counts as lower bounds. For whole figures, choose the families before ticktrail_start.")
TICKTRAIL_NOTE(kOtherRecorders, "other_recorders", kInfo, "Dump each recorder's memory to a file of its own.")
TICKTRAIL_NOTE(kUnknownFrame, "unknown_frame", kLoss, "Read the file with a newer ticktrail.")
TICKTRAIL_NOTE(kUnknownRecord, "unknown_record", kLoss, "Read the file with a newer ticktrail.")

// Triggers and snapshots
TICKTRAIL_NOTE(kSnapshotsLost, "snapshots_lost", kLoss, "The device sent snapshots that are not here, or not whole. Check the link, or the place where they were stored.")
TICKTRAIL_NOTE(kLostWhileWatching, "lost_while_watching", kLoss, "A limit may have been broken unseen. Use a larger buffer or a faster link, or trace less.")
TICKTRAIL_NOTE(kTooManyTriggers, "too_many_triggers", kInfo, "Look at a shorter window to see the others.")
TICKTRAIL_NOTE(kHistoryShortened, "history_shortened", kInfo, "Give --keep a shorter time, or trace less.")

// Samples
TICKTRAIL_NOTE(kUnnamedSamples, "unnamed_samples", kWarning, "Give the firmware's ELF file with --symbols. On Linux, use a build that is not stripped, or install its debug symbols.")
TICKTRAIL_NOTE(kNoUnwindTables, "no_unwind_tables", kWarning, "Build with -g, and do not strip the ELF file.")
TICKTRAIL_NOTE(kLostSamples, "lost_samples", kWarning, "The profile lacks them, and exact figures are not affected. Sample at a lower rate.")
TICKTRAIL_NOTE(kKernelNotSampled, "kernel_not_sampled", kInfo, "To see that time too, set kernel.perf_event_paranoid to 1, or run with more privilege.")
TICKTRAIL_NOTE(kOtherSamples, "other_samples", kInfo, "To see them, save each event's samples to a file of its own.")
TICKTRAIL_NOTE(kThinnedSamples, "thinned_samples", kInfo, "Nothing. To keep every sample, give perf a fixed period with -c.")
TICKTRAIL_NOTE(kLeftOutSpans, "left_out_spans", kInfo, "For the exact times in their place, give --kind zones,functions,syscalls,irqs.")

// ticktrail record
TICKTRAIL_NOTE(kNoContextSwitches, "no_context_switches", kWarning, "Lower kernel.perf_event_paranoid, or run with more privilege.")
TICKTRAIL_NOTE(kOwnThreadsOnly, "own_threads_only", kInfo, "To know the load of each core, record with --system.")
TICKTRAIL_NOTE(kLateKernelEvents, "late_kernel_events", kWarning, "Expect small errors in the times of switches; a less loaded machine has fewer.")
TICKTRAIL_NOTE(kSchedulerHooks, "scheduler_hooks", kInfo, "Nothing: the program's threads are its tasks.")

// Trail files
TICKTRAIL_NOTE(kDamagedChunkBytes, "damaged_chunk_bytes", kLoss, "Copy the file again. The damaged stretch is shown as a gap.")
TICKTRAIL_NOTE(kUnknownEvent, "unknown_event", kLoss, "Read the file with a newer ticktrail.")

// ftrace
TICKTRAIL_NOTE(kUnreadableLines, "unreadable_lines", kLoss, "Look at the line named. Save the trace again without other output mixed in.")
TICKTRAIL_NOTE(kUnknownRecords, "unknown_records", kLoss, "Record again; the file's event formats do not match its data.")
TICKTRAIL_NOTE(kDamagedPages, "damaged_pages", kLoss, "Copy the file again. The damaged stretch is shown as a gap.")
TICKTRAIL_NOTE(kInstancesSkipped, "instances_skipped", kLoss, "Extract each instance to a file of its own.")
TICKTRAIL_NOTE(kJsonBlock, "json_block", kLoss, "Save the JSON as a file of its own, and give both files.")
TICKTRAIL_NOTE(kDuplicateEvents, "duplicate_events", kInfo, "Nothing, or enable each event in one instance only.")
TICKTRAIL_NOTE(kClocksDiffer, "clocks_differ", kWarning, "Record all instances with the same clock.")
TICKTRAIL_NOTE(kClockCountsTicks, "clock_counts_ticks", kWarning, "Record with the clock local or mono.")
TICKTRAIL_NOTE(kWorstCaseOnly, "worst_case_only", kInfo, "To know loads and usual times, record the scheduler's events with no tracer.")
TICKTRAIL_NOTE(kNoTimestamps, "no_timestamps", kWarning, "Record with the option funcgraph-abstime.")

// U-Boot
TICKTRAIL_NOTE(kNoSymbols, "no_symbols", kWarning, "Give --symbols System.map.")
TICKTRAIL_NOTE(kUnknownFunctions, "unknown_functions", kWarning, "Check that the symbols are those of the build that was traced.")
TICKTRAIL_NOTE(kEarlierCalls, "earlier_calls", kInfo, "Nothing, or save the trace before wiping it.")
TICKTRAIL_NOTE(kClockRestarted, "clock_restarted", kWarning, "Do not compare times from before and after that point.")
TICKTRAIL_NOTE(kDamagedRecords, "damaged_records", kLoss, "Save the trace buffer again.")

// Boot logs
TICKTRAIL_NOTE(kOtherLines, "other_lines", kInfo, "Nothing, if they are the output of other programs.")
TICKTRAIL_NOTE(kUntimedLog, "untimed_log", kWarning, "Boot with printk.time=1, and run dmesg with no options.")
TICKTRAIL_NOTE(kStagesLost, "stages_lost", kLoss, "Save the whole report. If U-Boot's table was full, raise CONFIG_BOOTSTAGE_RECORD_COUNT.")

// GDB
TICKTRAIL_NOTE(kUnreadableLine, "unreadable_line", kLoss, "Look at the line named. Save the history again without other output mixed in.")
TICKTRAIL_NOTE(kMissingLines, "missing_lines", kLoss, "Print the whole history, with record function-call-history-size unlimited.")
TICKTRAIL_NOTE(kHistoryGap, "history_gap", kLoss, "GDB could not decode this stretch; record again.")
TICKTRAIL_NOTE(kOtherHistory, "other_history", kLoss, "Print the whole history with one set of flags.")
TICKTRAIL_NOTE(kNoInstructionCounts, "no_instruction_counts", kWarning, "Print the history with /i.")
TICKTRAIL_NOTE(kNoIndentation, "no_indentation", kWarning, "Print the history with /c, and keep its white space.")
TICKTRAIL_NOTE(kUncertainCall, "uncertain_call", kWarning, "Give the program's ELF file with --symbols.")

// SystemView, Perfetto, Chrome JSON and FXT
TICKTRAIL_NOTE(kBadPacket, "bad_packet", kLoss, "Copy or record the file again.")
TICKTRAIL_NOTE(kBadRecord, "bad_record", kLoss, "Copy or record the file again.")
TICKTRAIL_NOTE(kBadEvent, "bad_event", kLoss, "Look at the event named, and at the program that wrote it.")
TICKTRAIL_NOTE(kUnknownPacket, "unknown_packet", kLoss, "Nothing can show these packets. Check that the file is whole.")
TICKTRAIL_NOTE(kUnknownPhase, "unknown_phase", kLoss, "Open the original file in its own viewer to see them.")
TICKTRAIL_NOTE(kBytesBeforeSync, "bytes_before_sync", kInfo, "Start the capture before the recording to see them.")
TICKTRAIL_NOTE(kUndescribedCall, "undescribed_call", kInfo, "Give the system's SYSVIEW_*.txt with --symbols.")
TICKTRAIL_NOTE(kLostPackets, "lost_packets", kLoss, "Record with a larger buffer.")
TICKTRAIL_NOTE(kLostState, "lost_state", kLoss, "Record with a larger buffer, or clear incremental state more often.")
TICKTRAIL_NOTE(kUndefinedName, "undefined_name", kWarning, "Record with a larger buffer, or clear incremental state more often.")
TICKTRAIL_NOTE(kNoTime, "no_time", kLoss, "Check the program that wrote the file.")
TICKTRAIL_NOTE(kUnrelatedClock, "unrelated_clock", kWarning, "Do not rely on the order of events that have different clocks.")
TICKTRAIL_NOTE(kBufferFull, "buffer_full", kLoss, "Record with a larger buffer.")
TICKTRAIL_NOTE(kOtherMachine, "other_machine", kInfo, "Open the original file in its own viewer to see them.")
TICKTRAIL_NOTE(kOtherData, "other_data", kInfo, "Open the original file in its own viewer to see them.")
TICKTRAIL_NOTE(kBlobSkipped, "blob_skipped", kInfo, "Open the original file in its own viewer to see them.")
TICKTRAIL_NOTE(kTrailingText, "trailing_text", kInfo, "Nothing, unless it is a second trace: save that as a file of its own.")

// Output formats
TICKTRAIL_NOTE(kStackTooDeep, "stack_too_deep", kWarning, "Look for a begin that never ends.")
TICKTRAIL_NOTE(kLeftOutArguments, "left_out_arguments", kInfo, "Keep the trail file, which holds everything.")
TICKTRAIL_NOTE(kLeftOutArrows, "left_out_arrows", kInfo, "Keep the trail file, which holds everything.")
TICKTRAIL_NOTE(kLeftOutEvents, "left_out_events", kInfo, "Keep the trail file, which holds everything.")
TICKTRAIL_NOTE(kFiltered, "filtered", kLoss, "Use the whole trace for figures of what was left out, and for check.")
TICKTRAIL_NOTE(kLeftOutGaps, "left_out_gaps", kWarning, "Take the sums as lower bounds. ticktrail report lists the gaps.")
TICKTRAIL_NOTE(kLeftOutNames, "left_out_names", kInfo, "Keep the trail file, which holds everything.")
TICKTRAIL_NOTE(kLeftOutSamples, "left_out_samples", kInfo, "Keep the trail file, which holds everything.")
TICKTRAIL_NOTE(kLeftOutTexts, "left_out_texts", kInfo, "Keep the trail file, which holds everything.")
