"""Runs a .tflite file in TensorFlow Lite Micro, or in LiteRT's reference kernels."""

import multiprocessing

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from draft import LITERT, MICRO
from tflite_micro.python.tflite_micro import runtime

MOST_SECONDS = 120
SPARE_ARENA_BYTES = 4 << 20


class OracleError(Exception):
    pass


def micro_calls(model, calls, output_count):
    interpreter = runtime.Interpreter.from_bytes(
        model, arena_size=SPARE_ARENA_BYTES + 4 * len(model)
    )
    for inputs in calls:
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        yield [np.array(interpreter.get_output(index)) for index in range(output_count)]


def litert_calls(model, calls, output_count):
    interpreter = Interpreter(
        model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    for inputs in calls:
        for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], values)
        interpreter.invoke()
        outputs = interpreter.get_output_details()[:output_count]
        yield [interpreter.get_tensor(details["index"]) for details in outputs]


def answer(pipe, run, *arguments):
    try:
        pipe.send(list(run(*arguments)))
    except (RuntimeError, ValueError) as error:
        pipe.send(OracleError(str(error)))


def expected(oracle, model, inputs, output_count):
    """Each call's outputs. The kernels abort on what they do not take, so a child runs them."""
    calls = [[values[call, ...] for values in inputs] for call in range(len(inputs[0]))]
    run = {MICRO: micro_calls, LITERT: litert_calls}[oracle]
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=answer, args=(writer, run, model, calls, output_count)
    )
    child.start()
    writer.close()
    try:
        result = reader.recv() if reader.poll(MOST_SECONDS) else OracleError("it hangs")
    except EOFError:
        result = OracleError("it aborted")
    child.kill()
    child.join()
    if isinstance(result, OracleError):
        raise result
    return result
