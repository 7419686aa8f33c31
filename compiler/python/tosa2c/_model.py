"""A model that is loaded into this process."""

import ctypes
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import layout_of, misfit, needs_preparing, prepared
from ._errors import Diagnostic, Error
from ._results import Port, Signature, signatures_of

Array: TypeAlias = NDArray[Any] | np.generic
Outputs: TypeAlias = NDArray[Any] | Sequence[NDArray[Any]]


class Instance:
    """The library of tosa2c_build_library(), with the memory that its entry points share."""

    def __init__(self, folder: Path, code: dict[str, Any]) -> None:
        try:
            self.library = ctypes.CDLL(str(folder / f"{code['prefix']}.so"))
        except OSError as error:
            raise Error(f"cannot load the built model: {error}") from None
        self.function = ctypes.cast(self.library.tosa2c_loaded_call, ctypes.c_void_p).value or 0
        weight_file = folder / f"{code['prefix']}.weights"
        self.mapped = np.memmap(weight_file, mode="r") if weight_file.exists() else None
        self.weights = 0 if self.mapped is None else self.mapped.ctypes.data
        self.blocks: list[NDArray[np.uint8]] = []
        self.idle = [self.new_memory()]
        self.lock = threading.Lock() if code["state_bytes"] else None
        self.reset()

    def new_memory(self) -> int:
        size = ctypes.c_size_t.in_dll(self.library, "tosa2c_loaded_bytes").value
        alignment = ctypes.c_size_t.in_dll(self.library, "tosa2c_loaded_alignment").value
        block = np.zeros(size + alignment, np.uint8)
        self.blocks.append(block)
        return block.ctypes.data + -block.ctypes.data % alignment

    def reset(self) -> None:
        if self.lock:
            with self.lock:
                self.library.tosa2c_loaded_reset(*map(ctypes.c_void_p, (*self.idle, self.weights)))

    def call(self, entry: Any, arrays: tuple[object, ...]) -> int | str | None:
        """Calls on one state take turns. Without a state, each has a workspace to itself."""
        if self.lock:
            with self.lock:
                return _native.call(entry, self.idle[0], arrays)
        try:
            memory = self.idle.pop()
        except IndexError:
            memory = self.new_memory()
        try:
            return _native.call(entry, memory, arrays)
        finally:
            self.idle.append(memory)


def listed(ports: Sequence[Port]) -> str:
    return ", ".join(f"{port.name}: {port.dtype}{list(port.shape)}" for port in ports)


class EntryPoint:
    def __init__(self, instance: Instance, index: int, signature: Signature) -> None:
        self.name = signature.name
        self.inputs = signature.inputs
        self.outputs = signature.outputs
        layouts = tuple((port.shape, port.dtype) for port in self.inputs + self.outputs)
        self._instance = instance
        self._entry = instance.function, instance.weights, index, layouts, len(self.inputs)
        self._input_layouts = list(layouts[: len(self.inputs)])
        self._output_layouts = layouts[len(self.inputs) :]
        self._needs_preparing = any(map(needs_preparing, self.inputs))

    def __call__(self, /, *inputs: Array, out: Outputs | None = None, **named: Array) -> Any:
        """Gives one array, or a tuple if the model has several outputs. `out` receives them."""
        if named or len(inputs) != len(self.inputs):
            inputs = self._in_order(inputs, named)
        if self._needs_preparing:
            inputs = tuple(map(prepared, self.inputs, inputs))
        if out is None:
            outputs = tuple([np.empty(shape, dtype) for shape, dtype in self._output_layouts])
        else:
            outputs = tuple(out) if isinstance(out, tuple | list) else (out,)
            if len(outputs) != len(self.outputs):
                raise TypeError(f"'out' needs an array for each output of {self}")
        failure = self._instance.call(self._entry, inputs + outputs)
        if failure is not None:
            self._fail(failure, inputs + outputs)
        return outputs[0] if len(outputs) == 1 else outputs

    def _takes(self, layouts: Sequence[object], named: dict[str, Array]) -> bool:
        if named:
            rest = self.inputs[len(layouts) :]
            layouts = [*layouts, *(layout_of(named.get(port.name)) for port in rest)]
        return layouts == self._input_layouts

    def _in_order(self, inputs: tuple[Array, ...], named: dict[str, Array]) -> tuple[Array, ...]:
        rest = [port.name for port in self.inputs[len(inputs) :]]
        if len(inputs) > len(self.inputs) or sorted(rest) != sorted(named):
            given = " and ".join([f"{len(inputs)} by position", *map(repr, named)])
            raise TypeError(f"wrong inputs for {self}: got {given}")
        return (*inputs, *(named[name] for name in rest))

    def _fail(self, failure: int | str, arrays: tuple[object, ...]) -> NoReturn:
        if isinstance(failure, str):
            diagnostic = Diagnostic("error", failure, None, 0, 0, None, text=failure)
            raise Error(f"{self.name}() failed: {failure}", [diagnostic])
        port = (self.inputs + self.outputs)[failure]
        raise misfit(port, arrays[failure], is_output=failure >= len(self.inputs))

    def __repr__(self) -> str:
        return f"{self.name}({listed(self.inputs)}) -> ({listed(self.outputs)})"


class Model:
    """What load() gives. Call it, or, if it has several entry points, one of those."""

    def __init__(
        self, folder: Path, code: dict[str, Any], diagnostics: tuple[Diagnostic, ...]
    ) -> None:
        self._instance = Instance(folder, code)
        self.entries = {
            signature.name: EntryPoint(self._instance, index, signature)
            for index, signature in enumerate(signatures_of(code["entries"]))
        }
        self.target: str = code["target"]
        self.diagnostics = diagnostics
        self._first, *self._others = self.entries.values()

    def _only_entry(self) -> EntryPoint:
        if self._others:
            raise TypeError(f"the model has several entry points: {', '.join(self.entries)}")
        return self._first

    @property
    def inputs(self) -> tuple[Port, ...]:
        return self._only_entry().inputs

    @property
    def outputs(self) -> tuple[Port, ...]:
        return self._only_entry().outputs

    def __call__(self, /, *inputs: Array, out: Outputs | None = None, **named: Array) -> Any:
        entry = self._entry_for(inputs, named) if self._others else self._first
        return entry(*inputs, out=out, **named)

    def _entry_for(self, inputs: tuple[Array, ...], named: dict[str, Array]) -> EntryPoint:
        given = list(map(layout_of, inputs))
        fitting = [entry for entry in self.entries.values() if entry._takes(given, named)]
        if len(fitting) != 1:
            choices = "".join(f"\n  {entry}" for entry in fitting or self.entries.values())
            raise TypeError(f"the inputs do not single out one of these entry points:{choices}")
        return fitting[0]

    def reset(self) -> None:
        """Gives the state its first value."""
        self._instance.reset()

    def __getattr__(self, name: str) -> EntryPoint:
        entries: dict[str, EntryPoint] = vars(self).get("entries", {})
        if name not in entries:
            raise AttributeError(f"the model has no entry point '{name}', but {', '.join(entries)}")
        return entries[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.entries]

    def __repr__(self) -> str:
        return f"<tosa2c.Model for {self.target}: {'; '.join(map(repr, self.entries.values()))}>"
