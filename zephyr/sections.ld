/* The sections that hold trace points' ids and texts, which are never loaded. The linker would put
 * them at 0 by itself, but Zephyr warns of each section that its script does not name. */
ticktrail_ids 0 (INFO) : { KEEP(*(ticktrail_ids)) }
ticktrail_text 0 (INFO) : { KEEP(*(ticktrail_text)) }
ticktrail_sum0 0 (INFO) : { KEEP(*(ticktrail_sum0)) }
ticktrail_sum1 0 (INFO) : { KEEP(*(ticktrail_sum1)) }
ticktrail_sum2 0 (INFO) : { KEEP(*(ticktrail_sum2)) }
ticktrail_sum3 0 (INFO) : { KEEP(*(ticktrail_sum3)) }
ticktrail_sum4 0 (INFO) : { KEEP(*(ticktrail_sum4)) }
ticktrail_sum5 0 (INFO) : { KEEP(*(ticktrail_sum5)) }
ticktrail_sum6 0 (INFO) : { KEEP(*(ticktrail_sum6)) }
ticktrail_sum7 0 (INFO) : { KEEP(*(ticktrail_sum7)) }
ticktrail_sum8 0 (INFO) : { KEEP(*(ticktrail_sum8)) }
ticktrail_sum9 0 (INFO) : { KEEP(*(ticktrail_sum9)) }

/* The build id covers the section .text, which Zephyr calls text. */
".startof..text" = ADDR(_TEXT_SECTION_NAME);
".sizeof..text" = SIZEOF(_TEXT_SECTION_NAME);
