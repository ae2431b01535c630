/* Docker's command line: where its options start and end, and which of them take a value. */
#include "cgbench/tools.h"

#include <ctype.h>
#include <string.h>

/* Those of run, create and service, and Podman's. Every other option takes a value. */
static const char switches[] =
    "--detach --disable-content-trust --help --init --interactive --no-healthcheck "
    "--oom-kill-disable --privileged --publish-all --quiet --read-only --rm "
    "--sig-proxy --tty --use-api-socket --no-resolve-image --with-registry-auth --force --rollback "
    "--no-cache --force-rm --debug --tls --tlsverify "
    "--replace --rmi --rootfs --env-host --http-proxy --no-hosts --passwd --read-only-tmpfs "
    "--tls-verify --unsetenv-all --remote";
static const char short_switches[] = "ditPqD";

/* Reads the option at `at`, and returns the word after it. `name` stays NULL for a switch. */
static const char *const *read_option(struct pool *pool, const char *const *at, struct pair *option)
{
    const char *word = *at++, *rest = word + 1 + strspn(word + 1, short_switches);

    *option = (struct pair){0};
    if (word[1] == '-') {
        rest = strchrnul(word, '=');
        option->name = text_slice(pool, word, (size_t)(rest - word));
    } else if (*rest && *rest != '=') {
        option->name = *rest == 'c' ? "--cpu-shares" : text_format(pool, "-%c", *rest);
        rest++;
    }
    if (!option->name || text_has_word(switches, option->name, " "))
        option->name = NULL;
    else if (*rest)
        option->value = rest + (*rest == '=');
    else if (*at &&
             (**at != '-' || isdigit((unsigned char)(*at)[1]))) /* it may be a switch that is new */
        option->value = *at++;
    return at;
}

static bool is_about_cpu(const char *word)
{
    const char *cpu = strcasestr(word, "cpu");

    /* A blog may have turned the dashes into typographic ones. */
    return cpu && cpu < strchrnul(word, '=') && (*word == '-' || text_starts(word, "\xE2\x80"));
}

static bool any_about_cpu(const char *const *words)
{
    while (*words && !is_about_cpu(*words))
        words++;
    return *words != NULL;
}

/* The verb of a command that makes or changes a container, or NULL. */
static const char *const *find_verb(struct pool *pool, const char *const *words)
{
    for (const char *const *word = words; *word; word++) {
        const char *const *at = word + 1;
        struct pair option;

        if (word == words && text_has_word("run create", *word, " "))
            return word;
        if (!text_has_word("docker docker.exe podman nerdctl", basename(*word), " ") &&
            !(word == words && **word == '$' && (*word)[1]))
            continue;
        while (*at && **at == '-' && at < word + 32)
            at = read_option(pool, at, &option);
        at += *at && text_has_word("container service", *at, " ");
        if (*at && text_has_word("run create update build", *at, " "))
            return at;
    }
    return NULL;
}

/* What follows the image is the container's own command. */
static bool end_at_image(struct inventory *in, struct service *s, const char *const *image)
{
    bool is_unknown = strchr("$`", **image) && !strpbrk(*image + strcspn(*image, "})"), "/:") &&
                      !strcasestr(*image, "image");

    if (is_about_cpu(*image) || (is_unknown && any_about_cpu(image))) {
        error_input(in->err,
                    is_unknown ? "%.80s cannot be known, so neither can where Docker's options end"
                               : "%.80s does not start with two plain dashes",
                    *image);
        error_hint(in->err, "write it out as Docker gets it");
        return inventory_blame(in, s->line);
    }
    if (is_unknown && image[1])
        ADD_NOTE(in->pool, &s->notes,
                 "%.80s was taken for the image; any CPU option in it or after it is not applied",
                 *image);
    for (const char *const *word = image; *word; word++)
        if (text_starts(*word, "--cpu"))
            ADD_NOTE(
                in->pool, &s->notes,
                "%.80s follows the image, so it goes to the container's command, and sets no limit",
                *word);
    return true;
}

static bool read_options(struct inventory *in, struct service *s, const char *const *at,
                         const char *verb)
{
    bool ends_at_operand = text_has_word("run create", verb, " ");
    const char *name = NULL, *operand = NULL;
    struct pair option;

    while (*at && !(operand && ends_at_operand)) {
        if (**at != '-' || text_equal(*at, "--")) {
            at += **at == '-' && at[1];
            const char *word = *at;

            if ((ends_at_operand || is_about_cpu(word)) && !end_at_image(in, s, at))
                return false;
            if (operand && text_equal(verb, "update")) {
                error_input(in->err, "this updates both %.80s and %.80s", operand, word);
                error_hint(in->err, "write a line for each container");
                return inventory_blame(in, s->line);
            }
            operand = basename(word);
            at++;
            continue;
        }
        at = read_option(in->pool, at, &option);
        name = text_equal(option.name, "--name") ? option.value : name;
        s->replicas = text_equal(option.name, "--replicas") ? option.value : s->replicas;
        if (!option.name ||
            !(is_about_cpu(option.name) || text_equal(option.name, "--cgroup-parent") ||
              (text_has_word("--ulimit --cgroup-conf", option.name, " ") &&
               text_starts(option.value ?: "", "cpu"))))
            continue;
        if (!option.value) {
            error_input(in->err, "%.80s needs a value", option.name);
            return inventory_blame(in, s->line);
        }
        terms_add(in, &s->terms, option.name, option.value, s->line);
    }
    s->name = name ?: operand ? text_slice(in->pool, operand, strcspn(operand, ":@")) : s->name;
    return true;
}

/* The last service is an update of an earlier one, if that has its name. */
static void merge_update(struct inventory *in)
{
    const struct service *update = &in->services[in->count - 1];

    FOR_EACH (s, in->services, in->count - 1) {
        if (s->spelling != update->spelling || !text_equal(s->name, update->name))
            continue;
        FOR_EACH (term, update->terms.items, update->terms.count)
            *PUSH(in->pool, s->terms.items, s->terms.count) = *term;
        in->count--;
        return;
    }
}

bool docker_read_text(struct inventory *in, const char *text)
{
    struct shell_command *commands = NULL;
    size_t count = 0, before = in->count;

    if (text_is_yaml(text))
        return inventory_read_yaml(in, &docker_spelling, text);
    if (!shell_split(in, text, &commands, &count))
        return false;
    FOR_EACH (command, commands, count) {
        const char *const *words = command->words.items, *const *verb =
                                                             **words == '-'
                                                                 ? NULL
                                                                 : find_verb(in->pool, words);

        if (!verb && **words != '-') {
            if (!any_about_cpu(words))
                continue;
            error_input(in->err,
                        "\"%.80s\" has a CPU option, but is no `docker run`, `create`, `update` or "
                        "`service create`",
                        strings_join(in->pool, &command->words, " "));
            error_hint(in->err, "give such a line, or only its options");
            return inventory_blame(in, command->line);
        }
        struct service *s = inventory_add(in, &docker_spelling, NULL, command->line);
        s->is_loose = !verb;
        if (!read_options(in, s, verb ? verb + 1 : words, verb ? *verb : "run"))
            return false;
        if (verb && text_equal(*verb, "update"))
            merge_update(in);
    }
    return in->count > before || inventory_refuse_empty(in, text, "`docker run --cpus 0.5 IMAGE`");
}
