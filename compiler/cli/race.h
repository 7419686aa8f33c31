/* What `bench` found, and the formats in which it is shown. */
#ifndef TOSA2C_CLI_RACE_H
#define TOSA2C_CLI_RACE_H

#include "cli/cli.h"

/* The figures of a whole model or of one layer. Ratios that have no meaning are 0. */
typedef struct {
    double median, low, high; /* the quartiles, in seconds or instructions */
    double spread;   /* half the distance between the quartiles, as a share of the median */
    double cycles;   /* modelled */
    double speed_up; /* over the first contestant; by cycles if all have them */
    double rate;     /* GMAC/s, or MACs for each instruction */
    double share;    /* of the peak that bounds a layer */
} Figures;

typedef struct {
    char *name;
    const tosa2c_measurement *measured;
    Figures figures;
    Figures *layers;
} Contestant;

typedef struct {
    const char *model;
    char *processor;
    Contestant *contestants;
    size_t count;
} Race;

/* Fills in every contestant's figures. */
void race_evaluate(Race *race);
bool counts_instructions(const Race *race);
bool has_cycles(const Race *race); /* for every contestant */

typedef struct {
    char text[32];
} Cell;

Cell cost_cell(const Race *race, double cost); /* with its unit */
Cell ratio_cell(double ratio);
Cell share_cell(double share);
Cell peak_cell(const Race *race, const tosa2c_peak *peak); /* its rate, with the unit */
const char *peaks_heading(const Race *race);
const char *bound_name(const tosa2c_layer_measurement *layer); /* empty if it has none */
const char *rate_heading(const Race *race);
const char *layer_remark(const tosa2c_layer_measurement *layer);

void race_print_text(const Race *race);
void race_print_csv(const Race *race);
void race_print_json(const Race *race);
void race_print_html(const Race *race);

#endif
