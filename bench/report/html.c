#include "html.h"

#include "escape.h"

#include <stdlib.h>

static const char style[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:64rem;"
    "margin:0 auto;padding:1rem;overflow-wrap:break-word;print-color-adjust:exact}\n"
    "p,li{max-width:50rem}li{margin:.4rem 0}ul{padding-left:1.2rem}\n"
    "h1{margin:0;font-size:1.45rem}h3{margin:1.6rem 0 .3rem}\n"
    "h2{margin-top:2.5rem;font-size:1.3rem;border-bottom:1px solid #ccc}\n"
    "nav{margin:1rem 0}nav a{margin-right:1em}a{color:#0072B2}summary{cursor:pointer;margin:.3rem "
    "0}\n"
    "body:not(:has(#explorer:not([hidden]))) [href='#explorer']{display:none}\n"
    ".quiet,figcaption{color:#555;font-size:.9rem}\n"
    "table{border-collapse:collapse;margin:.8rem 0;font-size:.92rem;"
    "font-variant-numeric:tabular-nums}\n"
    "thead{position:sticky;top:0;background:#f3f3f3}tr{border-bottom:1px solid #ddd}\n"
    "th,td{padding:.2rem .6rem;text-align:left;vertical-align:top}\n"
    ".whole{display:inline-block}.right{text-align:right}td.right{white-space:nowrap}\n"
    "td.long{white-space:normal;overflow-wrap:anywhere;min-width:7em}\n"
    ".figures{display:grid;gap:1.2rem;align-items:start;"
    "grid-template-columns:repeat(auto-fill,minmax(min(100%,24rem),1fr))}\n"
    "figure{margin:0;break-inside:avoid}img{width:100%;max-width:34rem;height:auto}\n"
    "figure table{width:100%;table-layout:fixed;margin-top:.2rem}figure td .bar{display:block}\n"
    ".verdict{border-radius:.3rem;padding:.05rem .5rem;margin-right:.4rem;font-size:.9rem;"
    "background:#ddd}\n"
    ".holds{background:#56B4E9}.partly{background:#F0E442}.fails{background:#E69F00}\n"
    ".warning{border-left:.3rem solid #E69F00;padding-left:.7rem}\n"
    "form{display:grid;gap:.8rem 1.5rem;"
    "grid-template-columns:repeat(auto-fill,minmax(15rem,1fr))}\n"
    "label,form input,select{display:block;width:100%;box-sizing:border-box;font:inherit}\n"
    "#race,.race{max-width:50rem}#race p,.race p{margin:.7rem 0 .1rem}.track{display:flex}\n"
    ".bar{display:inline-block;height:1rem;width:1rem;vertical-align:middle}\n"
    ".cpu{background:#E69F00}.kernel{background:#56B4E9}.copies{background:#0072B2}\n"
    ".start{background:#999}\n"
    ".beyond{clip-path:polygon(0 0,90% 0,100% 50%,90% 100%,0 100%)}\n"
    /* On a phone, a wide table's first cell gets a line to itself, so that nothing is cut off. */
    "@media screen and (max-width:52rem){table{font-size:.82rem}th,td{padding:.15rem .25rem}\n"
    "img{width:calc(100% + 1.5rem);margin:0 -.75rem}.wide td.right{white-space:normal}\n"
    ".wide,.wide thead,.wide tbody{display:block}.wide th:first-child{display:none}\n"
    ".wide tr{display:grid;grid-template-columns:repeat(var(--columns),minmax(0,1fr))}\n"
    ".wide td:first-child{grid-column:1/-1;font-weight:bold;text-align:left}\n"
    ".wide td.long{min-width:0}.labelled thead,.labelled td:empty{display:none}\n"
    ".labelled td{text-align:left}\n"
    ".labelled td+td::before{content:attr(data-heading) ': ';color:#555}}\n"
    "@page{margin:14mm}\n"
    "@media print{html,body{font-size:10pt;padding:0}nav,#explorer{display:none}\n"
    "h2,h3,h2+p,h3+p,summary{break-after:avoid}tr,.race "
    "div{break-inside:avoid}thead{position:static}\n"
    "th,td{padding:.15rem "
    ".35rem}a{color:inherit;text-decoration:none}\n"
    "figcaption{padding-right:.8rem}.figures{gap:.6rem;grid-template-columns:1fr 1fr}}\n";

bool html_open(Page *page, const char *path, const char *title, const Gallery *gallery,
               Error *error) {
    *page = (Page){NULL, path, gallery, error, false};
    if (!file_create(path, &page->out, error))
        return false;
    fprintf(page->out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<style>\n%s</style>\n",
            style);
    html_element(page, "<title>breakeven: ", title, "</title>\n");
    html_element(page, "<h1>", title, "</h1>\n");
    return true;
}

bool html_close(Page *page) {
    fputs("</html>\n", page->out);
    return file_close(page->out, page->path, page->error) && !page->failed;
}

void html_element(const Page *page, const char *opening, const char *text, const char *closing) {
    fputs(opening, page->out);
    html_print_text(page->out, text);
    fputs(closing, page->out);
}

void html_sentence(const Page *page, const char *opening, const char *text, const char *closing) {
    fputs(opening, page->out);
    for (const char *start = NULL, *end = NULL;
         (start = strchr(text, '`')) && (end = strchr(start + 1, '`')); text = end + 1) {
        LongString before = {""}, command = {""};
        APPEND(before.text, "%.*s", (int)(start - text), text);
        APPEND(command.text, "%.*s", (int)(end - start - 1), start + 1);
        html_print_text(page->out, before.text);
        html_element(page, "<code>", command.text, "</code>");
    }
    html_element(page, "", text, closing);
}

void html_table(Page *page, Table table) {
    page->failed |=
        !table_finish(&table, table_has_rows(&table) ? page->out : NULL, FORMAT_HTML, page->error);
}

void html_table_explained(Page *page, int level, const char *heading, const char *explanation,
                          Table table) {
    if (table_has_rows(&table))
        html_element(page, short_string("<h%d>", level).text, heading,
                     short_string("</h%d>\n", level).text);
    if (table_has_rows(&table) && explanation)
        html_sentence(page, "<p class=\"quiet\">", explanation, "</p>\n");
    html_table(page, table);
}

void html_table_under(Page *page, int level, const char *heading, Table table) {
    html_table_explained(page, level, heading, NULL, table);
}

static void print_base64(FILE *out, const unsigned char *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i += 3) {
        unsigned group = 0;
        for (size_t j = i; j < i + 3; j++)
            group = group << 8 | (j < count ? bytes[j] : 0);
        for (size_t j = 0; j < 4; j++)
            fputc(i + j <= count ? digits[group >> (18 - 6 * j) & 63] : '=', out);
    }
}

/* As an image, an SVG can neither run scripts nor clash with another's ids. */
static void add_figure(Page *page, const Figure *figure) {
    Path path =
        path_join(page->gallery->folder.text, short_string("%s.svg", figure->name.text).text);
    char *content = NULL;
    size_t bytes = 0;
    if (!file_read(path.text, 64 << 20, &content, &bytes, page->error)) {
        page->failed = true;
        return;
    }
    html_element(page, "<figure><img alt=\"", figure->title, "\" src=\"data:image/svg+xml;base64,");
    print_base64(page->out, (const unsigned char *)content, bytes);
    html_element(page, "\"><figcaption>", figure->caption, "</figcaption></figure>\n");
    free(content);
}

void html_figures(Page *page, const char *claim, const void *subject) {
    fputs("<div class=\"figures\">\n", page->out);
    for (size_t i = 0; page->gallery && i < page->gallery->count; i++) {
        const Figure *figure = &page->gallery->figures[i];
        if (claim ? figure->claim && same(figure->claim, claim)
                  : figure->subject == subject && (subject || !figure->claim))
            add_figure(page, figure);
    }
    fputs("</div>\n", page->out);
}
