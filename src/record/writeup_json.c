/* The cells of figures: lists whose length is that of another field. */
#include "internal.h"

#include <jansson.h>
#include <math.h>

static json_t *column_at(const json_t *header, size_t figure, size_t column)
{
    const json_t *figures = json_object_get(json_object_get(header, "writeup"), "figures");
    return json_array_get(json_object_get(json_array_get(figures, figure), "columns"), column);
}

void writeup_write_rest(json_t *header, const struct writeup *writeup)
{
    for (size_t f = 0; f < writeup->figure_count; f++) {
        const struct figure *figure = &writeup->figures[f];
        for (size_t c = 0; c < figure->column_count; c++) {
            json_t *measures = json_array();
            for (size_t r = 0; r < figure->rows.count; r++)
                json_array_append_new(measures, json_from_text(figure->columns[c].measures[r]));
            json_object_set_new(column_at(header, f, c), "measures", measures);
            json_object_set_new(
                column_at(header, f, c), "published",
                json_from_numbers(figure->columns[c].published, figure->rows.count));
        }
    }
}

bool writeup_read_rest(struct pool *pool, const json_t *header, struct writeup *writeup,
                       struct error *err)
{
    for (size_t i = 0; i < writeup->claim_count; i++) {
        struct claim *claim = &writeup->claims[i];
        claim->least = isnan(claim->least) ? -INFINITY : claim->least;
        claim->most = isnan(claim->most) ? INFINITY : claim->most;
    }
    for (size_t f = 0; f < writeup->figure_count; f++) {
        const struct figure *figure = &writeup->figures[f];
        for (size_t c = 0; c < figure->column_count; c++) {
            struct figure_column *column = &figure->columns[c];
            const json_t *measures = json_object_get(column_at(header, f, c), "measures");
            column->published = json_to_numbers(
                pool, json_object_get(column_at(header, f, c), "published"), figure->rows.count);
            if (!column->published)
                return error_input(err, "a figure's column lacks a published value for each row");
            column->measures = NEW(pool, const char *, figure->rows.count);
            for (size_t r = 0; r < figure->rows.count; r++)
                column->measures[r] =
                    text_copy(pool, json_string_value(json_array_get(measures, r)) ?: "");
        }
    }
    return true;
}
