/* One plot as files: NAME.dat has its numbers, and NAME.gp its texts and axes. NAME.gp then loads a
 * script from plots/, which does the drawing. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "support/files.h"

enum { MAX_FIGURES = 512 };

typedef struct {
    ShortString name;
    const void *subject; /* the curve that it belongs to, or NULL */
    const char *claim;   /* the claim that it illustrates, or NULL */
    char title[256], caption[400];
} Figure;

typedef struct {
    Path folder;
    Figure figures[MAX_FIGURES];
    size_t count;
    Error error; /* the first failure to write */
} Gallery;

/* Okabe and Ito's palette, which stays distinct under every common colour blindness. Navy
 * continues its two blues. */
typedef enum { BLACK, ORANGE, SKY, GREEN, BLUE, VERMILION, PURPLE, GREY, NAVY } Colour;

typedef struct {
    double low, high;
} Span;

typedef struct {
    Gallery *gallery;
    Figure *figure;
    FILE *script, *data;
    char titles[512], colours[128];
    size_t series, rows; /* rows of the present series */
    size_t label_width;  /* of the widest row label */
    bool is_tall;        /* so that its foot may be off the screen */
    const char *waiting_title;
    Colour waiting_colour;
    Span x, y; /* of the rows so far */
} Plot;

/* Makes the folder, and puts the drawing scripts in it. */
void gallery_open(Gallery *gallery, const char *folder);
/* Runs gnuplot for SVG and for PNG. Sets `error` either way: to EXIT_DONE, or to why there are no
 * plots, which may be a failure to write them. */
bool gallery_draw(const Gallery *gallery, Error *error);

/* A title's line ends at its first colon. False if it cannot be written; the gallery then has the
 * reason. */
bool plot_open(Plot *plot, Gallery *gallery, const char *name, const char *title);
/* The same for one that has a labelled row for each of several things, from the top down. */
bool plot_open_rows(Plot *plot, Gallery *gallery, const char *name, const char *title, size_t rows);
void plot_row_label(Plot *plot, size_t row, const char *label);
/* Sets a variable of the script. The text stays text, whatever is in it. */
void plot_text(const Plot *plot, const char *variable, const char *text);
/* Starts a block of rows. One that gets none is left out. */
void plot_series(Plot *plot, const char *title, Colour colour);
/* x, y, two more numbers and a label, whose meanings the drawing script gives. */
void plot_row(Plot *plot, double x, double y, double third, double fourth, const char *label);
/* A logarithmic axis, 'x' or 'y', over the span, with labels that `format` words. */
void plot_axis(const Plot *plot, char axis, const char *label, Span span,
               ShortString (*format)(double));
void plot_close(Plot *plot, const char *drawing_script);

#endif
