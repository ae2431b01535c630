#pragma once

#include "cli.h"

/* The parts of one run, in the order in which they come to be. */
struct job {
    struct measurement *m;
    struct pool *pool;
    const struct options *options;
    struct error *err;
    struct cgroup_layout layout;
    struct abilities abilities;
    struct plan plan;
    struct record header;
    struct account account;
    struct host_facts host;
    struct bench bench;
    struct folder *folder;
    bool told_of_input;
    bool saved; /* this run has begun its lines in the record */
};

/* job_input.c: all that can be refused before the host is touched. */
bool job_check_input(struct job *j);

/* Plans for `j->abilities`, and describes the plan in `j->header`. */
bool job_plan(struct job *j);

/* job_record.c */
struct strings job_tell_notes(const struct job *j);
const char *job_repeat_command(const struct job *j);
bool job_open_record(struct job *j);
/* Tells once of input that no command will get. A slow producer shows only at the run's end. */
const char *job_unread_input(struct job *j);
