/* The folder around a record, while a run adds to it. */
#pragma once

#include "cgbench/owner.h"
#include "cgbench/record.h"

struct folder {
    const char *path; /* follows the folder if it is renamed */
    struct owner owner;
    int dir_fd, record_fd, logs_fd;
    struct pool pool;
    struct record record; /* all that the file holds, line for line */
    bool has_samples;     /* but for those of an observation */
    size_t log_bytes;
    int64_t dirty_since_ns; /* 0: everything is on disk */
    struct strings warnings;
};

/* With `path` NULL, it is to be a new dated folder. Touches nothing. */
struct folder folder_describe(const char *path, struct owner owner);
/* Refuses a folder that holds other results. Changes nothing. */
bool folder_check_free(const struct folder *folder, struct error *err);
/* Locks and reads the record, if there is one; else as folder_check_free. */
bool folder_reopen(struct folder *folder, bool wait, struct error *err);
/* Makes the folder and the record, or mends the end of one that was reopened, and adds the lines
 * that begin a run. `header` must describe the same cases as a reopened record. */
bool folder_begin_run(struct folder *folder, const struct record *header,
                      const struct record_start *start, struct error *err);
/* So that the folder's verdict outlives the baseline. */
bool folder_keep_baseline(struct folder *folder, const struct record *baseline, struct error *err);
/* Lets go of the files. The record stays until `pool` is freed. */
void folder_close(struct folder *folder);
/* Each of these adds one line, in one write. */
bool folder_add_trial(struct folder *folder, const struct record_case *c,
                      const struct trial_record *trial, struct error *err);
bool folder_add_sizings(struct folder *folder, const struct record *header,
                        const struct sizings *sizings, struct error *err);
/* Syncs if something would otherwise wait a second for it, `ahead_s` from now. A record that was
 * deleted meanwhile is written again. */
bool folder_sync(struct folder *folder, double ahead_s, struct error *err);
void folder_add_log(struct folder *folder, size_t case_index, const char *tenant,
                    const char *heading, const char *data, size_t size);
/* A derived file appears whole or not at all: begin, write, commit. */
FILE *folder_begin(struct folder *folder, const char *name, struct error *err);
bool folder_commit(struct folder *folder, const char *name, FILE *file, struct error *err);
