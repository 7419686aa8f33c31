/* The model's own files stay at the top of the folder, which all four systems allow. */
#include "emit/package.h"

#include <string.h>

#include "emit/example.h"

typedef struct {
    Context *ctx;
    EmittedModel *model;
    const char *prefix, *macro;
    const char *sources; /* the C files, with spaces between them */
    bool has_example;
} Package;

static Text start_file(const Package *p, bool is_c)
{
    Text text = {.ctx = p->ctx};
    text_printf(&text, "%s " PACKAGE_MARK_START "%s" PACKAGE_MARK_END "\n", is_c ? "//" : "#",
                p->prefix);
    return text;
}

static void add_file(const Package *p, const char *name, const Text *text)
{
    VEC_PUSH(p->ctx, &p->model->files,
             (EmittedFile){name, text_string(text), .length = text->length});
}

static void add_script(const Package *p, const char *name, const char *content)
{
    Text text = start_file(p, false);
    text_puts(&text, content);
    add_file(p, name, &text);
}

static void add_c_example(const Package *p, const char *name, bool is_app_main)
{
    Text text = start_file(p, true);
    text_puts(&text, "#include <stdalign.h>\n#include <stdio.h>\n\n");
    print_example(&text, p->model->interface);
    text_printf(&text,
                "\n%s(void)\n{\n    const int status = run_model();\n"
                "    printf(\"%s: status %%d\\n\", status);\n%s}\n",
                is_app_main ? "void app_main" : "int main", p->prefix,
                is_app_main ? "" : "    return status;\n");
    add_file(p, name, &text);
}

/* The library's plain name might be one that CMake reserves, such as `test`. */
static void add_cmake(const Package *p)
{
    const Target *target = p->model->interface->options->target;
    const char *library = format_string(p->ctx, "%s_model", p->prefix);
    Text text = start_file(p, false);
    text_printf(&text, "cmake_minimum_required(VERSION 3.16)\nproject(%s LANGUAGES C)\n\n",
                library);
    text_printf(&text, "add_library(%s STATIC %s)\n", library, p->sources);
    text_printf(&text, "add_library(%s::model ALIAS %s)\n", p->prefix, library);
    text_printf(&text, "target_include_directories(%s PUBLIC \"${CMAKE_CURRENT_SOURCE_DIR}\")\n",
                library);
    text_printf(&text, "target_compile_options(%s PRIVATE \"$<$<STREQUAL:$<CONFIG>,>:-O2>\")\n",
                library);
    if (*target->cflags && !target->toolchain)
        text_printf(&text, "if(NOT MSVC)\n  target_compile_options(%s PRIVATE %s)\nendif()\n",
                    library, target->cflags);
    if (p->model->needs_libm)
        text_printf(&text, "if(NOT MSVC)\n  target_link_libraries(%s PUBLIC -lm)\nendif()\n",
                    library);
    if (p->model->has_parallel_loops)
        text_printf(&text,
                    "\noption(%s_OPENMP \"Run the model on several threads\" OFF)\n"
                    "if(%s_OPENMP)\n  find_package(OpenMP REQUIRED COMPONENTS C)\n"
                    "  target_link_libraries(%s PRIVATE OpenMP::OpenMP_C)\nendif()\n",
                    p->macro, p->macro, library);
    if (p->has_example) {
        text_printf(&text,
                    "\nif(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT "
                    "CMAKE_CROSSCOMPILING)\n  add_executable(example example/main.c)\n"
                    "  target_compile_features(example PRIVATE c_std_11)\n"
                    "  target_link_libraries(example PRIVATE %s::model)\nendif()\n",
                    p->prefix);
        add_c_example(p, "example/main.c", false);
    }
    add_file(p, "CMakeLists.txt", &text);
}

static void add_arduino(const Package *p)
{
    add_script(p, "library.properties",
               format_string(p->ctx,
                             "name=%s\nversion=1.0.0\nauthor=tosa2c\nmaintainer=tosa2c\n"
                             "sentence=A neural network, compiled to C.\n"
                             "paragraph=It is built for %s.\ncategory=Data Processing\nurl=\n"
                             "architectures=*\nincludes=%s.h\n",
                             p->prefix, p->model->interface->options->target->name, p->prefix));
    if (!p->has_example)
        return;
    Text sketch = start_file(p, true);
    print_example(&sketch, p->model->interface);
    text_printf(&sketch,
                "\nvoid setup()\n{\n    Serial.begin(115200);\n}\n\n"
                "void loop()\n{\n    Serial.print(\"%s: status \");\n"
                "    Serial.println(run_model());\n    delay(1000);\n}\n",
                p->prefix);
    add_file(p, "examples/RunModel/RunModel.ino", &sketch);
}

/* Zephyr turns vectors on with the FPU. */
static void add_zephyr(const Package *p)
{
    Context *ctx = p->ctx;
    const bool needs_libm = p->model->needs_libm;
    const bool wants_fpu = needs_libm || p->model->interface->options->target->lanes > 1;
    add_script(p, "zephyr/module.yml",
               format_string(ctx, "name: %s_model\nbuild:\n  cmake: .\n  kconfig: zephyr/Kconfig\n",
                             p->prefix));
    add_script(p, "zephyr/Kconfig",
               format_string(ctx, "config %s_MODEL\n\tbool \"The neural network %s\"\n%s%s",
                             p->macro, p->prefix, needs_libm ? "\tselect REQUIRES_FULL_LIBC\n" : "",
                             wants_fpu ? "\timply FPU\n" : ""));
    add_script(p, "CMakeLists.txt",
               format_string(ctx,
                             "if(CONFIG_%s_MODEL)\n  zephyr_include_directories(.)\n"
                             "  zephyr_library_named(%s_model)\n  zephyr_library_sources(%s)\n"
                             "  zephyr_library_compile_options(-O2)\nendif()\n",
                             p->macro, p->prefix, p->sources));
    if (!p->has_example)
        return;
    add_script(p, "example/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.20.0)\n"
               "get_filename_component(model_folder .. ABSOLUTE)\n"
               "list(APPEND EXTRA_ZEPHYR_MODULES \"${model_folder}\")\n"
               "find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})\nproject(example)\n"
               "target_sources(app PRIVATE main.c)\n");
    add_script(p, "example/prj.conf", format_string(ctx, "CONFIG_%s_MODEL=y\n", p->macro));
    add_c_example(p, "example/main.c", false);
}

static void add_esp_idf(const Package *p)
{
    add_script(p, "CMakeLists.txt",
               format_string(p->ctx,
                             "idf_component_register(SRCS %s INCLUDE_DIRS .)\n"
                             "target_compile_options(${COMPONENT_LIB} PRIVATE -O2)\n",
                             p->sources));
    if (!p->has_example)
        return;
    add_script(p, "example/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.16)\n"
               "get_filename_component(EXTRA_COMPONENT_DIRS .. ABSOLUTE)\n"
               "include($ENV{IDF_PATH}/tools/cmake/project.cmake)\nproject(example)\n");
    add_script(p, "example/main/CMakeLists.txt", "idf_component_register(SRCS main.c)\n");
    add_c_example(p, "example/main/main.c", true);
}

const char *const package_systems[] = {"cmake", "arduino", "zephyr", "esp-idf", NULL};
static void (*const adders[])(const Package *) = {add_cmake, add_arduino, add_zephyr, add_esp_idf};

const char *const package_files[] = {
    "CMakeLists.txt",
    "library.properties",
    "example/CMakeLists.txt",
    "example/main.c",
    "example/prj.conf",
    "example/main/CMakeLists.txt",
    "example/main/main.c",
    "examples/RunModel/RunModel.ino",
    "zephyr/Kconfig",
    "zephyr/module.yml",
    NULL,
};

void add_package(EmittedModel *model, const char *system)
{
    const Interface *interface = model->interface;
    Text sources = {.ctx = interface->ctx};
    for (int i = 0; i < model->files.count; i++) {
        const char *name = model->files.items[i].name;
        if (strcmp(strrchr(name, '.'), ".c") == 0)
            text_printf(&sources, "%s%s", sources.length ? " " : "", name);
    }
    const Package package = {interface->ctx,        model,
                             interface->prefix,     interface->macro_prefix,
                             text_finish(&sources), can_have_example(interface)};
    for (int i = 0; package_systems[i]; i++)
        if (strcmp(package_systems[i], system) == 0)
            adders[i](&package);
}
