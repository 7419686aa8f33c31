/* Stands in for a C compiler under Wine. It leaves its arguments in the folder %RELAY%, where
 * conftest.py gives them to the cross compiler, and then ends as that did. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { LONGEST = 4096 };

static void write_argument(FILE *file, const wchar_t *word)
{
    char *(*unix_path)(const wchar_t *) = NULL;
    const FARPROC found = GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    memcpy(&unix_path, &found, sizeof found);
    char text[LONGEST];
    WideCharToMultiByte(CP_UTF8, 0, word, -1, text, sizeof text, NULL, NULL);
    fputs(*word && word[1] == ':' ? unix_path(word) : text, file);
    fputc('\0', file);
}

static const char *own_file(char *path, const char *ending)
{
    snprintf(path, LONGEST, "%s/%lu.%s", getenv("RELAY"), GetCurrentProcessId(), ending);
    return path;
}

int wmain(int count, wchar_t **words)
{
    char path[LONGEST];
    char draft[LONGEST];
    FILE *file = fopen(own_file(draft, "draft"), "wb");
    for (int i = 1; i < count; i++)
        write_argument(file, words[i]);
    fclose(file);
    rename(draft, own_file(path, "request"));
    while (!(file = fopen(own_file(path, "answer"), "rb")))
        Sleep(20);
    const int status = fgetc(file);
    for (int c; (c = fgetc(file)) != EOF;)
        fputc(c, stderr);
    fclose(file);
    remove(path);
    return status;
}
