/* unfinished.h: the files and folders that must not outlive a run that fails or is interrupted. They are
 * removed when a signal that nobody else handles ends the process. Any thread may call these. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Between these two, which nest, an interruption waits: what they enclose happens whole or not at all. */
void rs_defer_interrupts(void);
void rs_allow_interrupts(void);

/* Defer interrupts around making the file and this call. A folder is removed only when it is empty. */
void rs_unfinished_add(const char *path);
/* fopen and mkdir, and then that. */
FILE *rs_unfinished_open(const char *path, const char *mode);
bool rs_unfinished_mkdir(const char *path, mode_t mode);

/* The path, and all below it, is finished or gone. */
void rs_unfinished_forget(const char *path);
/* For a process that is about to end: no other thread gets past rs_defer_interrupts afterwards. */
void rs_unfinished_remove_all(void);
/* That, and then the process dies of the signal. */
void rs_end_by_signal(int number);
