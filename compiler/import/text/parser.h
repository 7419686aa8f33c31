/* The parser of MLIR text: recursive descent over bytes, with no token stream. Between calls `at`
 * is on the first byte of a token. accept_*() consumes a construct if it is next; expect_*() and
 * parse_*() report a fatal error if it is not. */
#ifndef TOSA2C_IMPORT_TEXT_PARSER_H
#define TOSA2C_IMPORT_TEXT_PARSER_H

#include "import/reader.h"

typedef struct {
    const char *bytes;
    size_t length;
} Span;

/* `#name` is an attribute or a location, and `!name` a type. */
typedef struct {
    const Attr *attr;
    const Origin *origin;
    const Type *type;
    Expansion expansion;
} Alias;

/* Location aliases and resources may be defined after their uses. */
typedef struct {
    const char *name;
    const char *at;
    Op *op;     /* that waits for its location, or NULL */
    Attr *attr; /* that waits for its elements, or NULL */
} Pending;

typedef struct {
    Context *ctx;
    Reader *reader;
    const char *at;
    const char *token_end;   /* of the last token consumed */
    const char *begin, *end; /* `end` points to a zero byte */
    size_t begin_offset;     /* in the source */
    Map aliases;             /* by interned name, with the sigil */
    Map quant_types;         /* by interned text */
    Map resources;           /* Spans of decoded bytes, by interned name */
    VEC(Pending) pending_locations, pending_resources;
    Map bindings;                       /* by interned value name */
    struct Binding **numbered_bindings; /* by value_number() */
    VEC(struct Binding *) scope;
    int first_visible; /* in `scope` */
    /* The text is from LLVM 13 or 14, which pack an i1 constant in bits and then pad it to a
     * byte for each element. */
    bool booleans_in_bits;
    bool in_bare_cond_if; /* inside a cond_if that is written without its operands */
} Parser;

/* lexer.c */
Parser parser_create(Reader *reader, size_t begin, size_t end);
Loc loc_at(const Parser *p, const char *at);
_Noreturn void fail_at(const Parser *p, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void fail_expecting(const Parser *p, const char *what);
void advance_to(Parser *p, const char *token_end);
bool accept(Parser *p, const char *punctuation);
void expect(Parser *p, const char *punctuation);

/* Walks a list after its opening bracket: `for (int i = 0; list_goes_on(p, i, ")"); i++)`. */
bool list_goes_on(Parser *p, int index, const char *closer);

bool is_digit(char c);
int hex_digit(char c);           /* negative for any other byte */
Span peek_word(const Parser *p); /* empty if no identifier is next */
bool span_is(Span span, const char *string);
bool accept_word(Parser *p, const char *word);
void expect_word(Parser *p, const char *word);
const char *parse_word(Parser *p);                   /* interned */
const char *parse_sigil_name(Parser *p, char sigil); /* %0, #loc, ^bb0; interned with the sigil */
const char *parse_word_or_string(Parser *p);         /* interned */
Span parse_string(Parser *p);                        /* unescaped and interned */
Span skip_string(Parser *p);                         /* what is between the quotes, as written */
void skip_brackets(Parser *p);                       /* from an opening bracket past its partner */
const char *text_since(const Parser *p, const char *start); /* interned, on one line */

/* The N of a value named %N, or -1 for any other name or too large an N. Most values have such
 * names. They index an array and are not interned, which is much faster than two large hash
 * tables. */
int64_t value_number(const Parser *p, const char *name, size_t length);

static inline int64_t numbered_value_limit(const Parser *p)
{
    const int64_t likely_most = (p->end - p->begin) / 32;
    return likely_most < MAX_OPS ? likely_most : MAX_OPS;
}

typedef struct {
    const char *at;
    bool is_negative, is_float, is_hex;
    uint64_t magnitude; /* unless is_float */
    double real;        /* with its sign; unless is_hex */
} Number;

Number parse_number(Parser *p);
int64_t parse_integer(Parser *p);

/* types.c */
typedef VEC(const Type *) TypeList;

bool type_is_next(const Parser *p);
const Type *parse_type(Parser *p);
const Type *parse_function_type(Parser *p);
void parse_types(Parser *p, TypeList *types);        /* one or more, without parentheses */
void parse_result_types(Parser *p, TypeList *types); /* one, or any number in parentheses */

/* attributes.c */
typedef VEC(NamedAttr) AttrList;

const Attr *parse_attr(Parser *p);
void parse_attr_entries(Parser *p, AttrList *attrs);                /* {a = 1, b} */
void parse_entries(Parser *p, AttrList *attrs, const char *closer); /* after the opening bracket */
const char *parse_symbol_name(Parser *p);
const Alias *use_alias(Parser *p, const char *name, const char *at);

/* A bare word, such as BILINEAR, is an enum with an empty dialect name. */
const Attr *parse_attr_or_keyword(Parser *p);

/* constants.c */
uint64_t parse_element_bits(Parser *p, Elem elem);
const Attr *parse_dense(Parser *p);
const Attr *parse_dense_resource(Parser *p);
void parse_file_metadata(Parser *p);
void resolve_resources(Parser *p);

/* locations.c */
const Origin *parse_location(Parser *p); /* loc(...) */
void accept_trailing_location(Parser *p, Op *op /* or NULL, to drop it */);
void resolve_locations(Parser *p);

/* ops.c */
typedef struct {
    Value *value;
    const char *name;
    const char *at;
} Operand;

typedef struct {
    const char *name;
    const char *at;
    const Type *type;
} Argument;

typedef VEC(Argument) ArgumentList;

/* What the parser of an op's form collects, from after the op's name. */
typedef struct {
    const OpDef *def;
    const char *at;
    VEC(Operand) operands;
    TypeList result_types;
    AttrList attrs;
    VEC(Block *) regions;
    const void *properties;
} OpState;

Operand parse_operand(Parser *p);
bool operand_is_next(const Parser *p);           /* a name that is defined */
void accept_operands(Parser *p, OpState *state); /* %a, %b; perhaps none */

/* Gives `type` to a value that has unstated_type(). */
void resolve_unstated_type(const Parser *p, Value *value, const Type *type);

/* Holds the operands from `first` on to the types that the text gives them. */
void check_operand_types(const Parser *p, const OpState *state, int first, int count,
                         const Type *const *types);
void parse_signature(Parser *p, OpState *state); /* : (operand types) -> result types */
void accept_attr_dict(Parser *p, OpState *state);
void accept_properties(Parser *p, OpState *state);
void add_attr(const Parser *p, OpState *state, const char *name, const Attr *value);

/* Adds a region to the op. `arguments` are those that the op's form has named, or NULL. */
Block *parse_region(Parser *p, OpState *state, const ArgumentList *arguments);
Block *add_empty_region(const Parser *p, OpState *state);
void parse_op(Parser *p, Block *block);

/* custom_forms.c */
void parse_custom_form(Parser *p, OpState *state);

/* foreign.c; `at` is where the op's name starts. */
const OpDef *foreign_op_def(Parser *p, const char *name, const char *at);
void parse_foreign_form(Parser *p, OpState *state, int64_t result_count);

/* The type of a result of a foreign op in a custom form, until a use states its real type. */
const Type *unstated_type(const Parser *p);

#endif
