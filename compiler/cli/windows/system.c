#include "cli/system.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "support/windows/win32.h"

static UINT earlier_code_page;

static void restore_code_page(void)
{
    fflush(NULL);
    SetConsoleOutputCP(earlier_code_page);
}

/* The C library has no buffering by lines, and messages must not wait for the end. */
void set_up_streams(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0);
    earlier_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_code_page);
}

void catch_signals(void (*handler)(int number))
{
    signal(SIGINT, handler);
    signal(SIGBREAK, handler);
}

/* No file's name holds a double quote. */
void print_shell_word(const char *word)
{
    printf(strpbrk(word, " &()[]{}^=;!'+,`~$") ? "\"%s\"" : "%s", word);
}

char *processor_name(void)
{
    char name[256];
    DWORD size = sizeof name;
    const LSTATUS failure =
        RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     "ProcessorNameString", RRF_RT_REG_SZ, NULL, name, &size);
    return or_die(strdup(failure ? "an unknown processor" : name));
}

bool matches_expression(const char *expression, const char *text)
{
    (void)text;
    fail(TOSA2C_REFUSED, "on Windows, tosa2c cannot match the regular expression '%s'", expression);
    return false;
}
