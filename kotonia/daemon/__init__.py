"""The always-on process. It only decides when to run: start reading at `loop.py`."""
