/* Statements that fit a slice are printed as they are. Each larger one is cut, and has a word of
 * `progress` that says how far it has come:
 *
 *     for (oh = progress[0]; oh < 25 && !budget->is_spent; oh++) {        a trip is too much
 *         from = progress[1], until = tosa_take_trips(...);
 *         for (ow = from; ow < until; ow++) { ... }                       several trips fit
 *         tosa_advance(budget, &progress[0]);
 *     }
 *     tosa_finish(budget, &progress[0]);
 *
 * Each function here takes the first word that is free, and gives the one after the last it used.
 */
#include "emit/c_sliced.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "emit/kernel_work.h"
#include "support/integer.h"

static int cut_list(Printing *p, const StmtList *list, int word, int depth);

static bool has_call(const Stmt *stmt)
{
    bool has = stmt->kind == STMT_CALL;
    for (int i = 0; i < stmt->body.count; i++)
        has |= has_call(stmt->body.items[i]);
    return has;
}

static bool is_divisible(const Stmt *stmt)
{
    return stmt->kind != STMT_LET && stmt->kind != STMT_SET && stmt->kind != STMT_STORE &&
           stmt->kind != STMT_PREFETCH && stmt->kind != STMT_MATRIX;
}

/* Finer cuts would cost more than the work between them, and take the C compiler minutes. */
static int64_t most_uncut_work(const Printing *p)
{
    enum { LEAST = 200 };
    return max64(p->set->budget, LEAST);
}

/* A function's outermost statements are always cut. Its caller may ask for only a few of their
 * trips, and should pay for no more. */
static bool is_cut(const Printing *p, const Stmt *stmt, bool is_outermost)
{
    return is_divisible(stmt) &&
           (is_outermost || has_call(stmt) || stmt_work(stmt) > most_uncut_work(p));
}

static int32_t price(int64_t work)
{
    return (int32_t)min64(max64(work, 1), INT32_MAX);
}

/* The first trip that is still to do. */
static void print_next_trip(Printing *p, const Stmt *stmt, int word)
{
    text_printf(p->scope.out, "progress[%d]", word);
    if (stmt->kind == STMT_FOR && !expr_is_int(stmt->values.items[0], 0)) {
        text_puts(p->scope.out, " + ");
        c_operand(&p->scope, stmt->values.items[0]);
    }
}

/* Declares `from` and `until`. No scope holds two statements that are cut, so they never clash. */
static void take_trips(Printing *p, const Stmt *stmt, int word, int depth)
{
    Text *out = p->scope.out;
    c_indent(out, depth);
    text_puts(out, "const int32_t from = ");
    print_next_trip(p, stmt, word);
    text_puts(out, ";\n");
    c_indent(out, depth);
    text_printf(out, "const int32_t until = tosa_take_trips(budget, &progress[%d], from, ", word);
    if (stmt->kind == STMT_FOR)
        c_expr(&p->scope, stmt->values.items[1]);
    else
        text_printf(out, "%" PRId64, stmt->count);
    text_printf(out, ", %" PRId32 ");\n", price(trip_work(stmt)));
}

/* Where the two ends of a copy overlap, it moves downwards, so its parts may go in order. */
static int cut_block_move(Printing *p, const Stmt *stmt, int word, int depth)
{
    take_trips(p, stmt, word, depth);
    c_line(p->scope.out, depth, "const int32_t taken = until - from;");
    c_indent(p->scope.out, depth);
    c_block_move(p, stmt, "from", "taken");
    text_puts(p->scope.out, ";\n");
    return word + 1;
}

static int cut_between_trips(Printing *p, const Stmt *loop, int word, int depth)
{
    take_trips(p, loop, word, depth);
    const char *counter = c_loop_counter(&p->scope, loop);
    c_line(p->scope.out, depth, "for (int32_t %s = from; %s < until; %s++) {", counter, counter,
           counter);
    c_statements(p, &loop->body, depth + 1);
    c_line(p->scope.out, depth, "}");
    return word + 1;
}

static int cut_trips(Printing *p, const Stmt *loop, int word, int depth)
{
    const int end = cut_list(p, &loop->body, word + 1, depth + 1);
    c_line(p->scope.out, depth + 1, "tosa_advance(budget, &progress[%d]);", word);
    c_line(p->scope.out, depth, "}");
    c_line(p->scope.out, depth, "tosa_finish(budget, &progress[%d]);", word);
    return end;
}

static int cut_loop(Printing *p, const Stmt *loop, int word, int depth)
{
    Text *out = p->scope.out;
    if (!has_call(loop) && trip_work(loop) <= most_uncut_work(p))
        return cut_between_trips(p, loop, word, depth);
    const char *counter = c_loop_counter(&p->scope, loop);
    c_indent(out, depth);
    text_printf(out, "for (int32_t %s = ", counter);
    print_next_trip(p, loop, word);
    text_printf(out, "; budget->is_spent == 0 && %s < ", counter);
    c_operand(&p->scope, loop->values.items[1]);
    text_printf(out, "; %s++) {\n", counter);
    return cut_trips(p, loop, word, depth);
}

static int cut_parts(Printing *p, const Stmt *parts, int word, int depth)
{
    c_line(p->scope.out, depth, "for (int32_t first_lane = progress[%d] * TOSA_LANES;", word);
    c_line(p->scope.out, depth + 1,
           " budget->is_spent == 0 && first_lane < %" PRId64 "; first_lane += TOSA_LANES) {",
           parts->count);
    p->scope.is_in_parts = true;
    const int end = cut_trips(p, parts, word, depth);
    p->scope.is_in_parts = false;
    return end;
}

/* The block may change what its condition reads, so a word remembers that it was entered. */
static int cut_block(Printing *p, const Stmt *block, int word, int depth)
{
    if (!block->values.count)
        return cut_list(p, &block->body, word, depth);
    c_indent(p->scope.out, depth);
    text_printf(p->scope.out, "if (progress[%d] != 0 || (", word);
    c_condition(&p->scope, block->values.items[0]);
    text_puts(p->scope.out, ")) {\n");
    const int end = cut_list(p, &block->body, word + 1, depth + 1);
    c_line(p->scope.out, depth + 1, "progress[%d] = budget->is_spent;", word);
    c_line(p->scope.out, depth, "}");
    return end;
}

static int cut_statement(Printing *p, const Stmt *stmt, int word, int depth)
{
    switch (stmt->kind) {
    case STMT_FOR: return cut_loop(p, stmt, word, depth);
    case STMT_PARTS: return cut_parts(p, stmt, word, depth);
    case STMT_BLOCK: return cut_block(p, stmt, word, depth);
    case STMT_CALL:
        c_indent(p->scope.out, depth);
        c_call_statement(p, stmt, word);
        text_puts(p->scope.out, ";\n");
        return word + p->functions[stmt->variable].progress_words;
    case STMT_PARALLEL:
        diag_fatal(p->set->ctx, p->scope.function->loc,
                   "this kernel was made for threads, so it cannot run in slices");
    default: return cut_block_move(p, stmt, word, depth);
    }
}

/* One statement that is cut, or several that fit a slice together. */
typedef struct {
    int first, end;
    bool is_cut;
    int64_t work;
} Step;

typedef VEC(Step) Steps;

static Steps steps_of(const Printing *p, const StmtList *list)
{
    Steps steps = {0};
    for (int i = 0; i < list->count; i++) {
        const Stmt *stmt = list->items[i];
        const Step own = {i, i + 1, is_cut(p, stmt, list == &p->scope.function->body),
                          stmt_work(stmt)};
        Step *last = steps.count ? &VEC_LAST(&steps) : NULL;
        if (last && !last->is_cut && !own.is_cut && last->work + own.work <= most_uncut_work(p)) {
            last->end++;
            last->work += own.work;
        } else {
            VEC_PUSH(p->set->ctx, &steps, own);
        }
    }
    return steps;
}

/* Enough words for the variable in any build. TOSA_KEEP checks that. */
static int words_of(const Printing *p, const Variable *variable)
{
    enum { POINTER_BYTES = 8, WORD_BYTES = 4 };
    if (variable->is_pointer)
        return POINTER_BYTES / WORD_BYTES;
    const int lane_bytes = variable->depth ? 2 * variable->depth * elem_bytes(variable->type)
                                           : elem_bytes(variable->type);
    return (variable->lanes ? p->scope.target->lanes : 1) * (int)ceil_div(lane_bytes, WORD_BYTES);
}

/* Declares it ahead of the steps, under a new name, as an earlier block may use its own. */
static void take_variable(Printing *p, Variable *kept, int word, int depth)
{
    kept->name = format_string(p->set->ctx, "%s_kept%d", kept->name, word);
    Variable variable = *kept;
    variable.is_written |= !variable.is_pointer;
    c_line(p->scope.out, depth, "%s;", c_declaration(p->set->ctx, &variable, ""));
    c_line(p->scope.out, depth, "TOSA_TAKE(%s, &progress[%d]);", variable.name, word);
}

/* Restores or saves the variables of the first `count` statements, which outlive their step. */
static int move_variables(Printing *p, const StmtList *list, int count, bool takes, int word,
                          int depth)
{
    for (int i = 0; i < count; i++) {
        if (list->items[i]->kind != STMT_LET)
            continue;
        Variable *variable = &p->scope.function->variables.items[list->items[i]->variable];
        if (takes)
            take_variable(p, variable, word, depth);
        else
            c_line(p->scope.out, depth, "TOSA_KEEP(%s, &progress[%d], %d);", variable->name, word,
                   words_of(p, variable));
        word += words_of(p, variable);
    }
    return word;
}

static void print_whole(Printing *p, const StmtList *list, Step step, bool is_last, int depth)
{
    for (int i = step.first; i < step.end; i++) {
        const Stmt *stmt = list->items[i];
        if (stmt->kind != STMT_LET || is_last) {
            c_statement(p, stmt, depth);
            continue;
        }
        c_indent(p->scope.out, depth);
        c_variable(&p->scope, stmt->variable);
        c_assigned_value(&p->scope, stmt);
        text_puts(p->scope.out, ";\n");
    }
}

static int cut_steps(Printing *p, const StmtList *list, const Steps *steps, int word, int depth)
{
    const int shared = VEC_LAST(steps).first;
    const int free_word = move_variables(p, list, shared, true, word + 1, depth);
    int end = free_word;
    for (int i = 0; i < steps->count; i++) {
        const Step step = steps->items[i];
        if (step.is_cut) {
            c_line(p->scope.out, depth, "if (progress[%d] == %d) {", word, i);
            end = (int)max64(end, cut_statement(p, list->items[step.first], free_word, depth + 1));
            c_line(p->scope.out, depth + 1, "tosa_advance(budget, &progress[%d]);", word);
        } else {
            c_line(p->scope.out, depth,
                   "if (progress[%d] == %d && tosa_affords(budget, %" PRId32 ") != 0) {", word, i,
                   price(step.work));
            print_whole(p, list, step, i + 1 == steps->count, depth + 1);
            c_line(p->scope.out, depth + 1, "progress[%d]++;", word);
        }
        c_line(p->scope.out, depth, "}");
    }
    c_line(p->scope.out, depth, "tosa_finish(budget, &progress[%d]);", word);
    if (free_word > word + 1) {
        c_line(p->scope.out, depth, "if (budget->is_spent != 0) {");
        move_variables(p, list, shared, false, word + 1, depth + 1);
        c_line(p->scope.out, depth, "}");
    }
    return end;
}

static int cut_list(Printing *p, const StmtList *list, int word, int depth)
{
    const Steps steps = steps_of(p, list);
    if (!steps.count)
        return word;
    if (steps.count == 1 && steps.items[0].is_cut)
        return cut_statement(p, list->items[0], word, depth);
    return cut_steps(p, list, &steps, word, depth);
}

int c_sliced_body(Printing *p)
{
    const Function *function = p->scope.function;
    Function renamed = *function;
    renamed.variables.items =
        COPY_ARRAY(p->set->ctx, Variable, function->variables.items, function->variables.count);
    p->scope.function = &renamed;
    const int words = cut_list(p, &renamed.body, 0, 1);
    p->scope.function = function;
    if (!words)
        text_puts(p->scope.out, "    (void)budget;\n    (void)progress;\n");
    return (int)max64(words, 1);
}
