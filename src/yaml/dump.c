/* Nodes to YAML text. */
#include "internal.h"

#include "cgbench/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

static bool emit_scalar(yaml_emitter_t *emitter, const char *text)
{
    SCRATCH_POOL(pool);
    bool is_text = text_equal(text, utf8_repair(&pool, text));
    char *value = NEW(&pool, char, 3 * strlen(text) + 1), *out = value;
    yaml_event_t event;

    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        out += sprintf(out, !is_text && (*c > 126 || *c == '%') ? "%%%02X" : "%c", *c);
    return yaml_scalar_event_initialize(&event, NULL, is_text ? NULL : (yaml_char_t *)BYTES_TAG,
                                        (yaml_char_t *)value, (int)(out - value), is_text, is_text,
                                        spells_null(text) || strchr(text, '\n')
                                            ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                            : YAML_ANY_SCALAR_STYLE) &&
           yaml_emitter_emit(emitter, &event);
}

/* What holds no map goes on one line. */
static bool emit_node(yaml_emitter_t *emitter, const struct node *node, bool is_root)
{
    bool is_map = node->kind == NODE_MAP, is_flat = !is_root;
    yaml_event_t event;

    if (node->kind == NODE_TEXT)
        return emit_scalar(emitter, node->text);
    FOR_EACH (item, node->items, node->count)
        is_flat = is_flat && item->value->kind != NODE_MAP;
    bool ok = (is_map ? yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                                            is_flat ? YAML_FLOW_MAPPING_STYLE
                                                                    : YAML_BLOCK_MAPPING_STYLE)
                      : yaml_sequence_start_event_initialize(
                            &event, NULL, NULL, true,
                            is_flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE)) &&
              yaml_emitter_emit(emitter, &event);
    FOR_EACH (item, node->items, node->count)
        ok = ok && (!is_map || emit_scalar(emitter, item->key)) &&
             emit_node(emitter, item->value, false);
    return ok &&
           (is_map ? yaml_mapping_end_event_initialize
                   : yaml_sequence_end_event_initialize)(&event) &&
           yaml_emitter_emit(emitter, &event);
}

const char *yaml_dump(struct pool *pool, const struct node *root, struct error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    yaml_emitter_t emitter;
    yaml_event_t event;

    if (!out || !yaml_emitter_initialize(&emitter)) {
        error_system(err, "cannot start the YAML emitter");
        return NULL;
    }
    yaml_emitter_set_output_file(&emitter, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    bool ok = yaml_emitter_open(&emitter) &&
              yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
              yaml_emitter_emit(&emitter, &event) && emit_node(&emitter, root, true) &&
              yaml_document_end_event_initialize(&event, true) &&
              yaml_emitter_emit(&emitter, &event);
    if (!ok)
        error_host(err, "cannot write YAML: %s", emitter.problem ?: "out of memory");
    yaml_emitter_delete(&emitter);
    fclose(out);
    const char *kept = ok ? text_copy(pool, text) : NULL;
    free(text);
    return kept;
}
