"""Chat, and the tasks in free words: `plan.py` writes calls, `run.py` performs them, and `read.py` answers."""
