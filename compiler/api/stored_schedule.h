/* Migrates schedule files of version 1. The release that wrote them took a .tflite model's TOSA
 * from another program, and widened narrow embedding tables. So some layers had other forms
 * then, and the layers after them had other numbers. */
#ifndef TOSA2C_API_STORED_SCHEDULE_H
#define TOSA2C_API_STORED_SCHEDULE_H

#include "loops/schedule_file.h"

bool may_need_renumbering(const ScheduleFile *file, Op *module);

/* `stored`, with the numbers that its layers have in `record`. An entry that has no layer there is
 * dropped, with a note. */
const ScheduleFile *renumbered_schedule(Context *ctx, const ScheduleFile *stored,
                                        const ScheduleFile *record);

#endif
