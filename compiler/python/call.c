/* One call of a loaded model, which must be quick. If an array does not fit, this only gives its
 * index, and _arrays.py says what is wrong with it. */
#include "python/native.h"

#include <stdbool.h>
#include <stdint.h>

typedef const char *LoadedCall(int entry, void *memory, const void *weights, void *const *tensors);

static bool has_shape(const Py_buffer *view, PyObject *shape)
{
    bool same = view->ndim == PyTuple_Size(shape);
    for (int axis = 0; same && axis < view->ndim; axis++)
        same = view->shape[axis] == PyLong_AsSsize_t(PyTuple_GetItem(shape, axis));
    return same;
}

static bool has_dtype(PyObject *array, PyObject *wanted)
{
    PyObject *dtype = PyObject_GetAttrString(array, "dtype");
    const bool same = dtype && PyObject_RichCompareBool(dtype, wanted, Py_EQ) == 1;
    Py_XDECREF(dtype);
    return same;
}

/* A layout is a shape and a dtype. The view is held only if this succeeds. */
static bool borrow(Py_buffer *view, PyObject *array, PyObject *layout, bool is_written)
{
    const int flags = PyBUF_C_CONTIGUOUS | (is_written ? PyBUF_WRITABLE : 0);
    if (!has_dtype(array, PyTuple_GetItem(layout, 1)) ||
        PyObject_GetBuffer(array, view, flags) != 0)
        return false;
    if (has_shape(view, PyTuple_GetItem(layout, 0)) &&
        (uintptr_t)view->buf % (uintptr_t)view->itemsize == 0)
        return true;
    PyBuffer_Release(view);
    return false;
}

static bool overlaps_earlier(const Py_buffer *views, Py_ssize_t index)
{
    const uintptr_t start = (uintptr_t)views[index].buf;
    const uintptr_t end = start + (uintptr_t)views[index].len;
    for (Py_ssize_t i = 0; i < index; i++)
        if (start < (uintptr_t)views[i].buf + (uintptr_t)views[i].len &&
            (uintptr_t)views[i].buf < end)
            return true;
    return false;
}

typedef struct {
    unsigned long long function, memory, weights; /* addresses */
    int entry;
    PyObject *layouts, *arrays;
    Py_ssize_t input_count;
    Py_buffer *views;
    void **tensors;
    Py_ssize_t borrowed;
} Call;

/* NOLINTBEGIN(performance-no-int-to-ptr): ctypes and NumPy give addresses as numbers */
static PyObject *run(const Call *call)
{
    LoadedCall *function = (LoadedCall *)(uintptr_t)call->function;
    PyThreadState *thread = PyEval_SaveThread();
    const char *failure = function(call->entry, (void *)(uintptr_t)call->memory,
                                   (const void *)(uintptr_t)call->weights, call->tensors);
    PyEval_RestoreThread(thread);
    return failure ? PyUnicode_FromString(failure) : Py_NewRef(Py_None);
}
/* NOLINTEND(performance-no-int-to-ptr) */

static PyObject *borrow_and_run(Call *call, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        const bool is_output = i >= call->input_count;
        const bool fits = borrow(&call->views[i], PyTuple_GetItem(call->arrays, i),
                                 PyTuple_GetItem(call->layouts, i), is_output);
        call->borrowed += fits;
        if (!fits || (is_output && overlaps_earlier(call->views, i))) {
            PyErr_Clear();
            return PyLong_FromSsize_t(i);
        }
        call->tensors[i] = call->views[i].buf;
    }
    return run(call);
}

PyObject *native_call(PyObject *module, PyObject *arguments)
{
    (void)module;
    Call call = {0};
    if (!PyArg_ParseTuple(arguments, "(KKiO!n)KO!", &call.function, &call.weights, &call.entry,
                          &PyTuple_Type, &call.layouts, &call.input_count, &call.memory,
                          &PyTuple_Type, &call.arrays))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(call.layouts);
    if (PyTuple_Size(call.arrays) != count)
        return PyErr_Format(PyExc_TypeError, "expected %zd arrays", count);
    call.views = PyMem_Malloc((size_t)count * sizeof *call.views);
    call.tensors = PyMem_Malloc((size_t)count * sizeof *call.tensors);
    PyObject *result = call.views && call.tensors ? borrow_and_run(&call, count) : PyErr_NoMemory();
    while (call.borrowed)
        PyBuffer_Release(&call.views[--call.borrowed]);
    PyMem_Free(call.views);
    PyMem_Free(call.tensors);
    return result;
}
