/* The record of `observe`. It begins as any other does, and has no trials. */
#pragma once

#include "cgbench/folder.h"
#include "cgbench/observation.h"

struct recording {
    struct record head;
    struct observation observation, *members;
    size_t member_count;
    struct name_index member_index; /* by path */
    struct pairs unwatched;         /* the paths that could not be members, and why */
    struct waits waits;
    bool is_traced;
};

bool recording_load(struct pool *pool, const char *path, struct recording *recording,
                    struct error *err);
bool recording_read(struct pool *pool, FILE *in, const char *path, struct recording *recording,
                    struct error *err);

/* These lines stay out of memory, so that a watch can go on for long. */
bool folder_add_observation(struct folder *folder, const struct observation *observation,
                            struct error *err);
bool folder_add_member(struct folder *folder, const struct observation *member, struct error *err);
bool folder_add_unwatched(struct folder *folder, const char *path, const char *reason,
                          struct error *err);
bool folder_add_second(struct folder *folder, const struct second *second,
                       const struct trace *trace, struct error *err);
bool folder_add_waits(struct folder *folder, const struct waits *waits, struct error *err);
bool folder_read_recording(struct folder *folder, struct recording *recording, struct error *err);
