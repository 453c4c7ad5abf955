import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # Tests run side by side, and so do the commands that they start.

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
