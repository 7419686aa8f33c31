from pathlib import Path

import numpy as np

X = np.arange(4, dtype=np.int32)


def adder(amount=1):
    return f"""func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {{
      %c = "tosa.const"() {{values = dense<[{amount}, 0, 0, 9]> : tensor<4xi32>}}
        : () -> tensor<4xi32>
      %0 = tosa.add %x, %c : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      return %0 : tensor<4xi32>
    }}""".encode()


def added(amount=1):
    return [amount, 1, 2, 12]


def running(op="add", extent=4):
    """Gives `x op total` twice. With the state in1=out1, that is a running total."""
    t = f"tensor<{extent}xi32>"
    return f"""func.func @main(%x: {t}, %total: {t}) -> ({t}, {t}) {{
      %0 = tosa.{op} %total, %x : ({t}, {t}) -> {t}
      return %0, %0 : {t}, {t}
    }}""".encode()


def identity(tensor):
    t = f"tensor<{tensor}>"
    return f"func.func @main(%x: {t}) -> {t} {{ return %x : {t} }}".encode()


def custom(body):
    """A model whose one op is this C, and the options that load it."""
    Path("op.c").write_text(
        "#include <unistd.h>\n"
        f"int model_custom_test_op(void *inputs, int input_count) {{ {body} }}\n"
    )
    model = b"""func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
      %0 = "tosa.custom"(%x) {domain_name = "test", operator_name = "op", implementation_attrs = ""}
        : (tensor<4xi32>) -> tensor<4xi32>
      return %0 : tensor<4xi32>
    }"""
    return model, {"cflags": "op.c"}
