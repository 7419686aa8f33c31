#include "tosa/environment.h"

#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "support/text.h"

const char *const profile_names[] = {"pro_int", "pro_fp", "none", NULL};
const char *const extension_names[] = {"int16",       "int4",         "bf16",     "fp8e4m3",
                                       "fp8e5m2",     "fft",          "variable", "controlflow",
                                       "doubleround", "inexactround", "dynamic",  "int64",
                                       "shape",       "none",         NULL};
const char *const level_names[] = {"8k", "none", NULL};
const char *const version_names[] = {"1.0", "1.1.draft", NULL};

/* A target may offer these, though tosa2c takes no op that needs them. */
static const char *const block_scaling_names[] = {
    "mxfp",       "mxfp_conv",  "mx_common",  "mx_fp4e2m1", "mx_fp6e2m3",
    "mx_fp6e3m2", "mx_fp8e4m3", "mx_fp8e5m2", "mx_int8",    NULL};

static const char attr_name[] = "tosa.target_env";

static int name_index(const char *const *names, const char *name, size_t length)
{
    for (int i = 0; names[i]; i++)
        if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0)
            return i;
    return -1;
}

static const char *unknown_name(Context *ctx, const char *what, const char *const *names,
                                const char *name, size_t length)
{
    return format_string(ctx, "unknown %s '%.*s'; the %ss are %s", what, (int)length, name, what,
                         name_set_string(ctx, names, ~0U, ", "));
}

/* The last name is "none", which adds nothing. */
static const char *parse_set(Context *ctx, const char *what, const char *const *names,
                             const char *list, unsigned *set)
{
    *set = 0;
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        const size_t length = strcspn(list, ", ");
        const int index = name_index(names, list, length);
        if (index < 0)
            return unknown_name(ctx, what, names, list, length);
        *set |= names[index + 1] ? 1U << index : 0;
        list += length;
    }
    return NULL;
}

const char *version_name(Version version)
{
    return version_names[version == VERSION_1_1];
}

/* Tools write "1.0", "1.0.2", "1.1.draft" and "1.1.0d". */
static Version version_named(const char *name)
{
    if (!has_prefix(name, "1."))
        return VERSION_UNSTATED;
    return name[2] == '0' ? VERSION_1_0 : VERSION_1_1;
}

const char *target_env_parse(Context *ctx, TargetEnv *env, TargetEnvText text)
{
    const char *problem = NULL;
    if (text.profiles)
        problem = parse_set(ctx, "profile", profile_names, text.profiles, &env->profiles);
    if (text.extensions && !problem)
        problem = parse_set(ctx, "extension", extension_names, text.extensions, &env->extensions);
    if (text.version)
        env->version = version_named(text.version);
    if (!env->version && text.extensions && env->extensions & DRAFT_EXTENSIONS)
        env->version = VERSION_1_1;
    if (!text.level || problem)
        return problem;
    const int index = name_index(level_names, text.level, strlen(text.level));
    if (index < 0)
        return unknown_name(ctx, "level", level_names, text.level, strlen(text.level));
    env->level = (Level)index;
    return NULL;
}

/* The text of a keyword. The parser has read "none" and "bf16" as types. */
static const char *word(Context *ctx, const Attr *attr)
{
    if (attr && attr->kind == ATTR_TYPE)
        return type_string(ctx, attr->type);
    const bool is_word =
        attr && (attr->kind == ATTR_STRING || attr->kind == ATTR_ENUM || attr->kind == ATTR_OPAQUE);
    return is_word ? attr->string : "?";
}

static const char *word_list(Context *ctx, const Attr *array)
{
    if (!array || array->kind != ATTR_ARRAY)
        return word(ctx, array);
    Text list = {.ctx = ctx};
    for (int64_t i = 0; i < array->count; i++) {
        const char *name = word(ctx, array->items[i]);
        if (!is_listed(block_scaling_names, name))
            text_printf(&list, "%s,", name);
    }
    return text_finish(&list);
}

static const Op *module_with(const Op *op, const char *name)
{
    while (op && !(builtin_code(op) == BUILTIN_MODULE && op_attr(op, name)))
        op = op_parent(op);
    return op;
}

void target_env_attached(Context *ctx, const Op *op, TargetEnv *env)
{
    const Op *flatbuffer = module_with(op, FLATBUFFER_VERSION_ATTR);
    if (flatbuffer)
        env->version = version_named(word(ctx, op_attr(flatbuffer, FLATBUFFER_VERSION_ATTR)));
    const Op *module = module_with(op, attr_name);
    if (!module)
        return;
    const Attr *attr = op_attr(module, attr_name);
    if (attr->kind != ATTR_DICT)
        op_fatal(ctx, module, "attribute '%s' must be a #%s<...>", attr_name, attr_name);
    const TargetEnvText text = {
        .profiles = word_list(ctx, dict_get(attr, "profiles")),
        .extensions = word_list(ctx, dict_get(attr, "extensions")),
        .level = word(ctx, dict_get(attr, "level")),
        .version = word(ctx, dict_get(attr, "specification_version")),
    };
    const char *problem = target_env_parse(ctx, env, text);
    if (problem)
        op_fatal(ctx, module, "attribute '%s' has an %s", attr_name, problem);
}

static const Attr *keyword(Context *ctx, const char *name)
{
    return attr_bytes(ctx, ATTR_OPAQUE, name, strlen(name));
}

/* MLIR 22 cannot read an empty list back, so an empty set is written as [none]. */
static const Attr *set_attr(Context *ctx, const char *const *names, unsigned set)
{
    VEC(const Attr *) words = {0};
    for (int i = 0; names[i]; i++)
        if (names[i + 1] ? set >> i & 1 : !set)
            VEC_PUSH(ctx, &words, keyword(ctx, names[i]));
    return attr_array(ctx, words.count, words.items);
}

void target_env_attach(Context *ctx, Op *module, const TargetEnv *env)
{
    const NamedAttr entries[] = {
        {"extensions", set_attr(ctx, extension_names, env->extensions)},
        {"level", env->level == LEVEL_NONE ? keyword(ctx, "none")
                                           : attr_string(ctx, level_names[env->level])},
        {"profiles", set_attr(ctx, profile_names, env->profiles)},
        {"specification_version", attr_string(ctx, version_name(env->version))},
    };
    op_set_attr(ctx, module, attr_name, attr_dict(ctx, attr_name, COUNT_OF(entries), entries));
}

const char *name_set_string(Context *ctx, const char *const *names, unsigned set,
                            const char *separator)
{
    Text text = {.ctx = ctx};
    for (int i = 0; names[i]; i++)
        if (set >> i & 1)
            text_printf(&text, "%s%s", text.length ? separator : "", names[i]);
    return text.length ? text_finish(&text) : "none";
}
