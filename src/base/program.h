/* What a program is called, for the config files' rules and for the ledger. */
#ifndef LULL_BASE_PROGRAM_H
#define LULL_BASE_PROGRAM_H

enum { LL_PROGRAM_SIZE = 64 };

/* Both without a folder, and cut to fit. */
struct ll_program {
    char name[LL_PROGRAM_SIZE]; /* under which it was started: perhaps a link's, or a script's */
    char file[LL_PROGRAM_SIZE]; /* that runs */
};

struct ll_program ll_program_at(const char *path);
struct ll_program ll_program_self(void);

#endif
