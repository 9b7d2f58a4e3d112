/* Says whose fault a crash is. Results are on disk case by case, so there is nothing to save. */
#ifndef SANDBOX_CRASH_H
#define SANDBOX_CRASH_H

/* From now on a fatal signal ends the program with a message and EXIT_FAILED.
 * `library` is the name that dlopen gets. */
void crash_watch(const char *library);

/* A thread that has run out of stack needs another to handle the signal on. */
void crash_prepare_thread(int number);

#endif
