#include "execute/peaks.h"

#include <math.h>
#include <string.h>

#include "loops/schedule.h"
#include "support/file.h"
#include "support/host.h"
#include "support/text.h"

enum { LANE_BYTES = 4 };

static void add_peak(Context *ctx, Peaks *peaks, PeakKind kind, const char *name, double rate)
{
    VEC_PUSH(ctx, peaks, (Peak){kind, name, rate, INFINITY});
}

/* The rates are those of a core that does one instruction at a time, until measure() replaces
 * them. */
static Peaks arithmetic_peaks(Context *ctx, const Target *target)
{
    Peaks peaks = {0};
    add_peak(ctx, &peaks, PEAK_OF_PRODUCTS, elem_name(ELEM_F32), target->lanes);
    add_peak(ctx, &peaks, PEAK_OF_PRODUCTS, elem_name(ELEM_I32), target->lanes);
    for (const Instruction *const *next = target->instructions; *next; next++) {
        const Instruction *dot = *next;
        const int products = dot->m * (dot->n ? dot->n : target->lanes) * dot->k;
        if (is_dot(dot))
            add_peak(ctx, &peaks, PEAK_OF_PRODUCTS, dot->name, products / dot->issues);
    }
    add_peak(ctx, &peaks, PEAK_OF_OPERATIONS, "operations", target->lanes);
    return peaks;
}

/* Where the system does not know the machine's caches, the cost model's stand in. */
static double cache_bytes(const Target *target, int level)
{
    const int64_t bytes = host_cache_bytes(level + 1);
    return bytes > 0 ? (double)bytes : (double)target->costs->caches[level].bytes;
}

/* Adds a peak for each level of memory, and an argument that tells the program how many bytes to
 * measure it with: well inside that level, and well beyond the one before. */
static void add_levels(Context *ctx, const Target *target, double most_bytes, Peaks *peaks,
                       Command *arguments)
{
    static const char *const names[CACHE_LEVELS + 1] = {"L1", "L2", "L3", "memory"};
    double nearer = 0;
    for (int level = 0; level <= CACHE_LEVELS && nearer <= most_bytes; level++) {
        const double capacity = level < CACHE_LEVELS ? cache_bytes(target, level) : INFINITY;
        if (capacity <= nearer || (!nearer && isinf(capacity)))
            continue;
        const double footprint = nearer ? fmin(3 * nearer, (nearer + capacity) / 2) : capacity / 2;
        VEC_PUSH(ctx, peaks, (Peak){PEAK_OF_BYTES, names[level], 0, capacity});
        command_add(ctx, arguments, format_string(ctx, "%.0f", footprint));
        nearer = capacity;
    }
}

static const char *step_of(Context *ctx, const Peak *peak)
{
    if (peak->kind == PEAK_OF_OPERATIONS)
        return "Ints, ADD";
    if (strcmp(peak->name, elem_name(ELEM_F32)) == 0)
        return "Floats, MULTIPLY_ADD(f32)";
    if (strcmp(peak->name, elem_name(ELEM_I32)) == 0)
        return "Ints, MULTIPLY_ADD(i32)";
    return format_string(ctx, "Ints, DOT(%s)", peak->name);
}

/* The runtime lies in the folder above, with the model. */
static EmittedFile probe_header(Context *ctx, const Target *target, const Peaks *arithmetic)
{
    Text out = {.ctx = ctx};
    text_printf(&out, "#include \"../%s\"\n\n", target->header);
    /* Enough sums to hide the latency, and few enough to stay in registers. */
    text_printf(&out, "enum { HARNESS_REGISTERS = %d };\n#define HARNESS_STEPS(X)",
                target->registers >= 32 ? 24 : 12);
    for (int i = 0; i < arithmetic->count; i++)
        text_printf(&out, " X(loop_%d, %s)", i, step_of(ctx, &arithmetic->items[i]));
    text_putc(&out, '\n');
    return (EmittedFile){"harness-peak.h", out.bytes, .length = out.length};
}

static void read_rates(Context *ctx, const char *path, const Target *target, Peaks *peaks)
{
    const Source *file = read_scratch_file(ctx, path);
    if (file->length != (size_t)peaks->count * sizeof(double))
        diag_fatal(ctx, NO_LOC, "the program that measures the peaks ended before it wrote them");
    for (int i = 0; i < peaks->count; i++) {
        Peak *peak = &peaks->items[i];
        const Instruction *dot = instruction_named(target, peak->name);
        memcpy(&peak->rate, file->bytes + (size_t)i * sizeof(double), sizeof(double));
        peak->rate *= dot ? dot->k : 1;
    }
}

static void measure(const Runner *runner, const Target *target, double most_bytes, Peaks *peaks)
{
    Context *ctx = runner->folder.ctx;
    const TempDir folder = temp_dir_inside(&runner->folder);
    BuildOptions options = *runner->program.options;
    options.keep = NULL;
    Program program = {target, &options, .prefix = runner->program.prefix};
    VEC_PUSH(ctx, &program.files, harness_file(ctx, "peak.c"));
    VEC_PUSH(ctx, &program.files, probe_header(ctx, target, peaks));

    const char *rates = temp_path(&folder, "rates.bin");
    Command arguments = {0};
    command_add(ctx, &arguments, rates);
    if (target->matrix_dot)
        add_peak(ctx, peaks, PEAK_OF_PRODUCTS, mark_word(MARK_MATRIX), 0);
    add_levels(ctx, target, most_bytes, peaks, &arguments);
    program_run(&folder, &program, program_build(&folder, &program), &arguments);
    read_rates(ctx, rates, target, peaks);
}

Peaks find_peaks(const Runner *runner, const Target *target, double most_bytes)
{
    Context *ctx = runner->folder.ctx;
    if (target->toolchain && target->toolchain->distorts_time)
        return (Peaks){0};
    Peaks peaks = arithmetic_peaks(ctx, target);
    if (runs_on_board(target))
        add_peak(ctx, &peaks, PEAK_OF_BYTES, "memory", target->lanes * LANE_BYTES);
    else
        measure(runner, target, most_bytes, &peaks);
    return peaks;
}
