"""A clock that is set to another day."""

import ctypes
import gc
import time
from contextlib import contextmanager
from datetime import datetime
from unittest.mock import patch


@contextmanager
def clock(start):
    """Time runs on from `start`, in every module, however and whenever it imports `datetime`."""
    real, methods = time.time, gc.get_referents(datetime.__dict__)[0]  # a built-in type refuses setattr
    offset, real_now = datetime.fromisoformat(start).timestamp() - real(), methods["now"]

    def install(now):
        methods["now"] = now
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime))

    with patch("time.time", lambda: real() + offset):
        install(classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz)))
        try:
            yield
        finally:
            install(real_now)
