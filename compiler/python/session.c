/* A session as a Python object, so that one thread can interrupt what another performs. */
#include "python/native.h"

#include "python/tasks.h"

static const char capsule_name[] = "tosa2c.session";

static void destroy(Session *session)
{
    session_end(session);
    free(session);
}

static void release(PyObject *handle)
{
    destroy(PyCapsule_GetPointer(handle, capsule_name));
}

PyObject *native_start(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    Session *session = malloc(sizeof *session);
    if (!session)
        return PyErr_NoMemory();
    PyObject *handle =
        session_start(session) ? PyCapsule_New(session, capsule_name, release) : PyErr_NoMemory();
    if (!handle)
        destroy(session);
    return handle;
}

PyObject *native_interrupt(PyObject *module, PyObject *handle)
{
    (void)module;
    const Session *session = PyCapsule_GetPointer(handle, capsule_name);
    return session ? PyBool_FromLong(tosa2c_interrupt(session->context)) : NULL;
}

/* The strings belong to the tuple of bytes. The caller frees the list, even if this fails. */
static bool take_strings(PyObject *tuple, const char ***strings, size_t *count)
{
    *count = (size_t)PyTuple_Size(tuple);
    *strings = calloc(*count + 1, sizeof **strings);
    if (!*strings) {
        PyErr_NoMemory();
        return false;
    }
    for (size_t i = 0; i < *count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "y", &(*strings)[i]))
            return false;
    return true;
}

static PyObject *answer(Session *session, const Request *request)
{
    PyThreadState *thread = PyEval_SaveThread();
    char *json = session_perform(session, request);
    PyEval_RestoreThread(thread);
    PyObject *text = json ? PyUnicode_FromString(json) : PyErr_NoMemory();
    free(json);
    return text;
}

PyObject *native_perform(PyObject *module, PyObject *arguments)
{
    (void)module;
    Request request = {0};
    PyObject *handle = NULL;
    PyObject *paths = NULL;
    PyObject *options = NULL;
    if (!PyArg_ParseTuple(arguments, "OsO!O!y", &handle, &request.task, &PyTuple_Type, &paths,
                          &PyTuple_Type, &options, &request.directory))
        return NULL;
    Session *session = PyCapsule_GetPointer(handle, capsule_name);
    const bool is_ready = session && take_strings(paths, &request.paths, &request.path_count) &&
                          take_strings(options, &request.options, &request.option_words);
    PyObject *text = is_ready ? answer(session, &request) : NULL;
    free(request.paths);
    free(request.options);
    return text;
}
