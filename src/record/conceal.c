/* The one place where credentials leave a record. Every line passes through here when it is
 * written, and again when it is read, since earlier releases let some through. */
#include "internal.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

/* What programs look up by. A password that is also a tenant's name must not rename the tenant. */
static const char identifiers[] =
    "type status tenant verdict remark goal as varies better version "
    "date roles metric metrics target vary axis measure measures name "
    "digest host parameters";

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Texts that differed only in a credential must still differ, as cases and as values of an axis. */
static void give_alias(struct pool *pool, struct concealment *c, const char *plain,
                       const char *hidden)
{
    const char *alias = hidden;

    if (text_equal(plain, hidden) || name_index_find(&c->plain, plain) != NOT_FOUND)
        return;
    for (int n = 2; name_index_find(&c->taken, alias) != NOT_FOUND; n++)
        alias = text_format(pool, "%s#%d", hidden, n);
    name_index_add(pool, &c->plain, text_copy(pool, plain), c->aliases.count);
    name_index_add(pool, &c->taken, alias, 0);
    strings_add(pool, &c->aliases, alias);
}

static void find_in_case(struct pool *pool, json_t *one, struct secrets *secrets)
{
    const json_t *tenants = json_object_get(one, "tenants");
    const char *name = NULL;
    json_t *value = NULL;

    for (size_t i = 0; i < json_array_size(tenants); i++) {
        secrets_find_in_words(pool, text_in(json_array_get(tenants, i), "runs") ?: "", secrets);
        secrets_find_in_words(pool, text_in(json_array_get(tenants, i), "setup") ?: "", secrets);
    }
    json_object_foreach (json_object_get(one, "parameters"), name, value)
        if (secret_is_named(name))
            secrets_add(pool, name, json_string_value(value) ?: "", secrets);
}

/* So that a resumed run or a gate still sees that a hidden value has changed. Only 16 bits come
 * from it, which is too few to confirm a guess at a long secret. */
static void mark_digest(struct pool *pool, const struct secrets *secrets, json_t *tenant)
{
    const char *plain =
                   text_join(pool, text_in(tenant, "runs"), "\n", text_in(tenant, "setup")) ?: "",
               *digest = text_in(tenant, "digest") ?: "";

    if (text_starts(digest, "0-") && secrets_hide(pool, secrets, plain) != plain)
        json_object_set_new(
            tenant, "digest",
            json_string(text_format(pool, "%" PRIx64 "%s",
                                    bytes_hash(0, plain, strlen(plain)) % 65521, digest + 1)));
}

static void prepare_case(struct pool *pool, struct concealment *c, json_t *one)
{
    const json_t *tenants = json_object_get(one, "tenants");
    const char *name = text_in(one, "name");
    json_t *value = NULL;

    give_alias(pool, c, name, secrets_hide(pool, &c->secrets, name));
    json_object_foreach (json_object_get(one, "parameters"), name, value) {
        const char *plain = json_string_value(value) ?: "";
        bool is_one = secret_is_named(name) && *plain && isnan(number_or_nan(plain)) &&
                      !text_starts(plain, SECRET_HIDDEN);

        give_alias(pool, c, plain, is_one ? SECRET_HIDDEN : secrets_hide(pool, &c->secrets, plain));
    }
    for (size_t i = 0; i < json_array_size(tenants); i++)
        mark_digest(pool, &c->secrets, json_array_get(tenants, i));
}

/* From a header, or from the question that a resumed run states again. */
static void learn(struct pool *pool, struct concealment *c, const json_t *object)
{
    const json_t *cases = json_object_get(object, "cases");

    secrets_find_in_words(pool, text_in(object, "command") ?: "", &c->secrets);
    secrets_find_in_yaml(pool, text_in(object, "experiment") ?: "", &c->secrets);
    for (size_t i = 0; i < json_array_size(cases); i++)
        find_in_case(pool, json_array_get(cases, i), &c->secrets);
    for (size_t i = 0; c->secrets.count && i < json_array_size(cases); i++)
        prepare_case(pool, c, json_array_get(cases, i));
}

static void hide_in_string(const struct concealment *c, json_t *string, const char *key,
                           bool is_identifier)
{
    SCRATCH_POOL(pool);
    const char *plain = json_string_value(string),
               *hidden =
                   (is_identifier ? secrets_hide_led : secrets_hide)(&pool, &c->secrets, plain);
    size_t alias = name_index_find(&c->plain, plain);

    if (alias != NOT_FOUND && (!is_identifier || text_equal(key, "cases")))
        hidden = c->aliases.items[alias];
    if (hidden != plain)
        json_string_set(string, utf8_repair(&pool, hidden));
}

/* `key` is that of the nearest list above. */
static void hide_in(const struct concealment *c, json_t *value, const char *key, bool is_identifier)
{
    const char *name = NULL;
    json_t *member = NULL;

    if (json_is_string(value))
        hide_in_string(c, value, key, is_identifier);
    for (size_t i = 0; i < json_array_size(value); i++)
        hide_in(c, json_array_get(value, i), key, is_identifier);
    json_object_foreach (value, name, member) {
        /* A case's parameters are values; the header's are names. */
        bool are_values = text_equal(name, "parameters") && json_is_object(member);

        hide_in(c, member, json_is_array(member) ? name : key,
                is_identifier || (text_has_word(identifiers, name, " ") && !are_values));
    }
}

void conceal_line(struct pool *pool, struct concealment *c, json_t *line)
{
    if (text_equal(text_in(line, "type"), "header"))
        learn(pool, c, line);
    else if (json_object_get(line, "question"))
        learn(pool, c, json_object_get(line, "question"));
    if (c->secrets.count)
        hide_in(c, line, NULL, false);
}
