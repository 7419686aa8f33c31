/* Schedule files of version 1 for .tflite models. The release that wrote them took such a model's
 * TOSA from another program, so some layers had other forms, and those after them other numbers. */
#ifndef TOSA2C_API_STORED_SCHEDULE_H
#define TOSA2C_API_STORED_SCHEDULE_H

#include "loops/schedule_file.h"

bool predates_tflite_reader(const ScheduleFile *file, const Op *module);

/* `stored`, with the numbers that its layers have in `record`. An entry that has no layer there is
 * dropped, with a note. */
const ScheduleFile *renumbered_schedule(Context *ctx, const ScheduleFile *stored,
                                        const ScheduleFile *record);

#endif
