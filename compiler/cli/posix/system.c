#include "cli/system.h"

#include <regex.h>
#include <signal.h>
#include <string.h>

#include "cli/cli.h"

void set_up_streams(void)
{
    static char error_buffer[BUFSIZ];
    (void)setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
}

void catch_signals(void (*handler)(int number))
{
    static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE,
                                  SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            action.sa_handler = handler;
            sigaction(numbers[i], &action, NULL);
        }
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
    (void)signal(SIGCHLD, SIG_DFL); /* were it ignored, children could not be waited for */
}

void print_shell_word(const char *word)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    if (!word[strspn(word, plain)]) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' ? "'\\'%c" : "%c", *word);
    putchar('\'');
}

char *processor_name(void)
{
    char line[256];
    char name[sizeof line] = "an unknown processor";
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %255[^\n]", name) == 1)
            break;
    if (file)
        fclose(file);
    return or_die(strdup(name));
}

bool matches_expression(const char *expression, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, expression, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    const bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}
