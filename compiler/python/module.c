#include "python/native.h"

#include <tosa2c/tosa2c.h>

static PyObject *version(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyUnicode_FromString(tosa2c_version());
}

static PyObject *libomp(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyUnicode_DecodeFSDefault(TOSA2C_LIBOMP);
}

static PyObject *option_groups(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    PyObject *groups = PyDict_New();
    const tosa2c_option_info *option = NULL;
    for (size_t i = 0; groups && (option = tosa2c_option_at(i)); i++) {
        PyObject *group = PyLong_FromLong(option->group);
        if (!group || PyDict_SetItemString(groups, option->name, group) != 0)
            Py_CLEAR(groups);
        Py_XDECREF(group);
    }
    return groups;
}

static PyMethodDef functions[] = {
    {"version", version, METH_NOARGS, NULL},
    {"libomp", libomp, METH_NOARGS, NULL},
    {"option_groups", option_groups, METH_NOARGS, NULL},
    {"start", native_start, METH_NOARGS, NULL},
    {"perform", native_perform, METH_VARARGS, NULL},
    {"interrupt", native_interrupt, METH_O, NULL},
    {"call", native_call, METH_VARARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", .m_methods = functions};
    return PyModuleDef_Init(&definition);
}
