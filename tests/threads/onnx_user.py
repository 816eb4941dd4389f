"""onnx_user.py 0|1: runs a product in ONNX Runtime now and then, with its pool spinning or not."""

import sys
import time

import numpy as np
import onnxruntime


def field(number, *parts):
    """Of a protocol buffer: text, or a message of under 128 bytes."""
    value = b"".join(parts)
    return bytes([number << 3 | 2, len(value)]) + value


def tensor(name):
    return field(1, name), field(2, field(1, b"\x08\x01"))


node = field(1, field(1, b"x"), field(1, b"x"), field(2, b"y"), field(4, b"MatMul"))
graph = field(7, node, field(2, b"g"), field(11, *tensor(b"x")), field(12, *tensor(b"y")))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 2
options.add_session_config_entry("session.intra_op.allow_spinning", sys.argv[1])
session = onnxruntime.InferenceSession(b"\x08\x08" + graph + field(8, b"\x10\x0d"), options)
matrix, own, whole = np.ones((256, 256), "f4"), time.thread_time(), time.process_time()
while (time.process_time() - whole) - (time.thread_time() - own) < 0.15:
    session.run(None, {"x": matrix})
    time.sleep(0.005 * int(sys.argv[1]))
