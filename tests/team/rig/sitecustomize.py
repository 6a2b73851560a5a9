"""Loaded into workers through PYTHONPATH. It journals each decode, and makes the decoder misbehave on request."""

import ctypes
import os
import sys
import threading
import time
from pathlib import Path

FAULTY_PICTURE = 20


def note(event, path):
    with (RIG / "journal").open("a", encoding="utf-8") as journal:
        journal.write(f"{event} {os.getpid()} {path.name}\n")


def misbehave(path):
    order = RIG / path.name
    fault = order.read_text() if order.exists() else ""
    if fault:
        note("met", path)
    if fault == "crash":
        ctypes.string_at(0)
    if fault == "hang":
        threading.Event().wait()
    if fault in ("pause", "unplug"):
        opened = [one.fd for one in psutil.Process().open_files() if one.path == str(path)]
        while order.exists():
            time.sleep(0.01)
        for descriptor in opened * (fault == "unplug"):  # each further read now fails in the kernel
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def rigged_pictures(video):
    note("began", video._path)
    for number, picture in enumerate(pictures(video)):
        if number == FAULTY_PICTURE:
            misbehave(video._path)
        yield picture


def rigged_info(video):
    note("ended", video._path)
    return info(video)


def rigged_content_id(path, on_progress):
    note("hashed", path)
    return content_id(path, on_progress)


def hang_on_a_dead_mount(event, arguments):
    if event in ("open", "os.mkdir") and ".segue-analysis" in str(arguments[0]) and (RIG / "dead-mount").exists():
        note("met", RIG / "dead-mount")
        threading.Event().wait()


if "--multiprocessing-fork" in sys.orig_argv:
    import psutil

    from segue.analysis import record
    from segue.media import identity
    from segue.media.video import Video

    RIG = Path(os.environ["RIG"])
    pictures, info, content_id = Video.pictures, Video.info, identity.content_id
    Video.pictures, Video.info, identity.content_id = rigged_pictures, rigged_info, rigged_content_id
    sys.addaudithook(hang_on_a_dead_mount)
    if maker := os.environ.get("RIG_MAKER"):
        record.MAKERS["embeddings"] = maker
