"""Running measurements, each once: a result is kept as a file, so the benchmark resumes."""

import hashlib
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path


def _pin(cores):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores.get())


def usable_cores():
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count()))


class Ledger:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def _file(self, function, arguments):
        name = hashlib.sha256(json.dumps(arguments).encode()).hexdigest()[:16]
        return self.folder / function.__module__ / f"{function.__name__}-{name}.json"

    def measure(self, function, cases, *, lanes=1, cores=1):
        """The function's result for each case's arguments.

        `lanes` cases run at a time, in processes that each have `cores` cores to themselves.
        """
        files = {key: self._file(function, arguments) for key, arguments in cases.items()}
        if missing := [key for key, file in files.items() if not file.exists()]:
            context = multiprocessing.get_context("spawn")
            free = context.Queue()
            for lane in range(lanes):
                free.put(usable_cores()[lane * cores : (lane + 1) * cores])
            pool = ProcessPoolExecutor(lanes, context, _pin, (free,))
            try:
                running = {pool.submit(function, *cases[key]): key for key in missing}
                for done, future in enumerate(as_completed(running), 1):
                    key = running[future]
                    partial = files[key].with_suffix(".partial")
                    partial.parent.mkdir(parents=True, exist_ok=True)
                    partial.write_text(json.dumps(future.result()))
                    partial.replace(files[key])
                    print(f"{function.__name__} {done}/{len(missing)}: {key}", file=sys.stderr)
            finally:
                pool.shutdown(cancel_futures=True)
        return {key: json.loads(file.read_text()) for key, file in files.items()}
