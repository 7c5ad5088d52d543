"""What a job runs on the cluster's head: `python -m evofront.remote.head COMMAND ...`."""

import base64
import json
import os
import sys
from pathlib import Path

from evofront import versions
from evofront.errors import EvofrontError

MARK = "evofront-answer:"
PART_BYTES = 2**25


def folder_of(name: str) -> Path:
    """Outside the job's own folder, so that it outlives the job and the head's Ray."""
    return Path(os.environ.get("EVOFRONT_RUNS") or "~/evofront-runs").expanduser() / name


def _part(name: str, token: str, number: int) -> dict[str, object]:
    from evofront.remote.transfer import pack

    archive = folder_of(f"{name}.{token}.zip")
    if number == 0:
        pack(folder_of(name), archive)
    with archive.open("rb") as file:
        file.seek(number * PART_BYTES)
        content, is_last = file.read(PART_BYTES), not file.read(1)
    if is_last:
        archive.unlink()
    return {"content": base64.b64encode(content).decode(), "is_last": is_last}


def main(command: str, *arguments: str) -> None:
    if command == "run":
        name, *options = arguments
        run = ["run", "experiment.yaml", "--out", str(folder_of(name)), "--address", "auto"]
        os.execv(sys.executable, [sys.executable, "-m", "evofront", *run, *options])
    answer: object
    try:
        if command == "versions":
            answer = versions.installed(arguments)
        else:
            answer = _part(arguments[0], arguments[1], int(arguments[2]))
    except EvofrontError as error:
        answer = {"error": str(error)}
    print(MARK + json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
