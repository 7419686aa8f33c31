/* The functions of tosa2c._native. tosa2c/_native.pyi describes them. */
#ifndef TOSA2C_PYTHON_NATIVE_H
#define TOSA2C_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

PyObject *native_start(PyObject *module, PyObject *unused);
PyObject *native_perform(PyObject *module, PyObject *arguments);
PyObject *native_interrupt(PyObject *module, PyObject *handle);
PyObject *native_call(PyObject *module, PyObject *arguments);

#endif
