/* One page that needs no network and no script. */
#include "../internal.h"

#include <stdio.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2128;--soft:#57606a;--rule:#d8dee4;--paper:#fff;"
    "--tint:#f4f6f8}@media(prefers-color-scheme:dark){:root{--ink:#e6edf3;--soft:#9ea9b3;"
    "--rule:#38404a;--paper:#14181d;--tint:#1e242b}}"
    "body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:66rem;margin:0 auto;padding:1rem 1rem 3rem}"
    "h1,h2,p,li{overflow-wrap:anywhere}"
    "h1{font-size:1.7rem;line-height:1.2}"
    "h2{font-size:1.15rem;margin:2.2rem 0 .6rem}"
    "p,ul{max-width:50rem}ul{padding-left:1.2rem}"
    ".answer{font-size:1.1rem;margin:0;padding:.3rem 0 .3rem .8rem;border-left:4px solid #0072b2}"
    "li{margin:.3rem 0}.caption{color:var(--soft);font-size:.875rem;margin-top:.4rem}"
    "pre{background:var(--tint);padding:.6rem .8rem;white-space:pre-wrap;"
    "overflow-wrap:anywhere;margin:.3rem 0}"
    /* The backgrounds make a shadow at the edge while there is more to scroll to. */
    ".table{overflow:auto;max-height:40rem;margin:.8rem 0;background:"
    "linear-gradient(to left,var(--paper) 1rem,#0000) right/2.5rem no-repeat local,"
    "linear-gradient(to left,#8888,#0000) right/1rem no-repeat}"
    "table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}"
    "th,td{padding:.3rem .7rem;border-bottom:1px solid var(--rule);text-align:left;"
    "white-space:nowrap}th{position:sticky;top:0;background:var(--tint)}"
    ".n{text-align:right}.long{white-space:normal;min-width:16rem}"
    "@media(max-width:30rem){th,td{padding:.3rem .4rem}th,td:first-child{white-space:normal}}"
    ".charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,24rem),1fr));"
    "gap:1.5rem;align-items:start;margin:1rem 0}"
    ".charts svg{width:100%;height:auto}";

static void write_table(FILE *out, const struct table *table)
{
    SCRATCH_POOL(pool);
    size_t width = table->columns.count;
    bool *numeric = NEW(&pool, bool, width);

    fputs("<div class=\"table\" tabindex=\"0\"><table><thead><tr>", out);
    for (size_t i = 0; i < width; i++) {
        numeric[i] = table_column_is_numeric(table, i);
        fputs(numeric[i] ? "<th class=\"n\">" : "<th>", out);
        xml_write_text(out, table->columns.items[i]);
        fputs("</th>", out);
    }
    fputs("</tr></thead><tbody>\n", out);
    for (size_t i = 0; width > 0 && i < table->count; i++) {
        const struct cell *cell = &table->cells[i];
        const char *text = cell->text ? cell->text : "-";
        const char *wraps = strlen(text) > 44 ? " class=\"long\"" : "";
        fprintf(out, "%s<td%s>%s", i % width ? "" : "<tr>",
                numeric[i % width] ? " class=\"n\"" : wraps, cell->strong ? "<b>" : "");
        xml_write_text(out, text);
        fprintf(out, "%s</td>%s", cell->strong ? "</b>" : "", (i + 1) % width ? "" : "</tr>\n");
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_block(FILE *out, const struct block *block)
{
    static const struct {
        const char *open, *close;
    } tags[] = {[BLOCK_TITLE] = {"h1", "h1"},
                [BLOCK_HEADING] = {"h2", "h2"},
                [BLOCK_CHARTS_HEADING] = {"h2", "h2"},
                [BLOCK_TEXT] = {"p", "p"},
                [BLOCK_ANSWER] = {"p class=\"answer\"", "p"},
                [BLOCK_LEGEND] = {"p class=\"caption\"", "p"},
                [BLOCK_ITEM] = {"li", "li"},
                [BLOCK_CAPTION] = {"p class=\"caption\"", "p"},
                [BLOCK_CODE] = {"pre", "pre"}};

    if (block->kind == BLOCK_LISTING) {
        fputs("<details><summary>The whole file</summary><pre>", out);
        listing_write(out, block->text, "", xml_write_text);
        fputs("</pre></details>\n", out);
        return;
    }

    if (block->kind == BLOCK_TABLE) {
        write_table(out, block->table);
    } else if (block->kind == BLOCK_CHART) {
        svg_write_chart(out, block->chart, 0, false);
    } else {
        fprintf(out, "<%s>", tags[block->kind].open);
        xml_write_text(out, block->text);
        fprintf(out, "</%s>\n", tags[block->kind].close);
    }
}

static void html_write(FILE *out, const struct report *report)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta "
          "name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\"><title>",
          out);
    xml_write_text(out, report->title);
    fprintf(out, "</title>\n<style>%s</style></head><body><main>\n", style);
    for (size_t i = 0; i < report->count; i++) {
        enum block_kind kind = report->blocks[i].kind;
        bool grouped = kind == BLOCK_ITEM || kind == BLOCK_CHART;
        if (grouped && (i == 0 || report->blocks[i - 1].kind != kind))
            fputs(kind == BLOCK_ITEM ? "<ul>\n" : "<div class=\"charts\">\n", out);
        write_block(out, &report->blocks[i]);
        if (grouped && (i + 1 == report->count || report->blocks[i + 1].kind != kind))
            fputs(kind == BLOCK_ITEM ? "</ul>\n" : "</div>\n", out);
    }
    fputs("</main></body></html>\n", out);
}

const struct format html_format = {
    .name = "html",
    .ending = ".html",
    .write = html_write,
    .reach = FOR_COMPARE,
    .for_people = true,
    .full = true,
};
