/* What process.c needs from each operating system's own process.c and temporary.c. */
#ifndef TOSA2C_SUPPORT_PROCESS_PARTS_H
#define TOSA2C_SUPPORT_PROCESS_PARTS_H

#include "support/process.h"

const char *temporary_folder(Context *ctx); /* the user's */

/* Replaces the XXXXXX that ends the path. A failure sets errno. */
bool make_unique_directory(char *path);

/* Removes as much as it can, and follows no link. It allocates nothing from a context, so a
 * cleanup may call it. */
void remove_tree(const char *path);

/* As process_run(), with the program's output in the file `log`. */
ProcessResult run_with_log(const TempDir *dir, const Command *command, const char *log);

/* Takes a context's `child_group`. It is safe in a signal handler. */
void kill_group(int group);

const char *signal_name(int number);

#endif
