"""TensorFlow and TFP, quiet and on one thread. Every other file imports them from here."""

import contextlib
import functools
import gc
import importlib
import logging
import os
from collections.abc import Callable, Iterator
from typing import Any, cast

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# XLA runs every update, so oneDNN would only add its start-up notice.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Learning stays on the CPU, so TensorFlow must not claim all the memory of any GPU that it finds.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# XLA would compile a loop over very small networks as one kernel, which takes it minutes.
os.environ["XLA_FLAGS"] = " ".join(
    ["--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=0", os.environ.get("XLA_FLAGS", "")]
)


def _import(name: str) -> Any:
    """Pauses the garbage collector, which would search the import's many lasting objects again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        if collecting:
            gc.enable()


def __getattr__(name: str) -> Any:
    """Imports `tfp` only for the algorithms that use it."""
    if name != "tfp":
        raise AttributeError(name)
    return _import("tensorflow_probability")


tf = _import("tensorflow")


try:
    # Results are bit-identical only at one thread count, and these networks are too small for more.
    # TensorFlow fixes the counts for the whole process, so any that the caller has chosen stand.
    _threads = tf.config.threading
    _threads.set_intra_op_parallelism_threads(_threads.get_intra_op_parallelism_threads() or 1)
    _threads.set_inter_op_parallelism_threads(_threads.get_inter_op_parallelism_threads() or 1)
except RuntimeError:
    logging.getLogger(__name__).warning("TensorFlow is already running, so results may differ from the command line's.")


@contextlib.contextmanager
def on_cpu() -> Iterator[None]:
    """Keeps the work inside off any GPU, without hiding that from the rest of the process."""
    try:
        with tf.device("/CPU:0"):
            yield
    except tf.errors.ResourceExhaustedError as error:
        raise MemoryError("in TensorFlow") from error


def compiled[Method: Callable[..., Any]](method: Method) -> Method:
    """Makes a method an XLA `tf.function` that takes and returns arrays, or tuples of them.

    The first call fixes the shapes. Later calls go straight to the concrete function, at a third of the overhead.
    """

    def bind(self: object) -> Callable[..., Any]:
        concrete = None

        def call(*arguments: Any) -> Any:
            nonlocal concrete
            leaves = [tf.constant(leaf) for leaf in tf.nest.flatten(arguments)]
            if concrete is None:
                layout = tf.nest.map_structure(lambda _: None, arguments)
                function = tf.function(
                    lambda *flat: method(self, *tf.nest.pack_sequence_as(layout, flat)),
                    jit_compile=True,
                    autograph=False,
                )
                concrete = function.get_concrete_function(*leaves)
            outputs = concrete(*leaves)
            return tuple(each.numpy() for each in outputs) if isinstance(outputs, tuple) else outputs.numpy()

        return call

    return cast(Method, functools.cached_property(functools.wraps(method)(bind)))


def for_each(update: Callable[..., Any], *batches: Any, zero: Any = 0.0) -> Any:
    """Runs `update` on each entry of the batches' first axis in turn, inside one call. Returns the mean loss."""
    count = batches[0].shape[0]

    def body(index: Any, total: Any) -> tuple[Any, Any]:
        return index + 1, total + update(*(batch[index] for batch in batches))

    return tf.while_loop(lambda index, _: index < count, body, (0, zero), parallel_iterations=1)[1] / count
