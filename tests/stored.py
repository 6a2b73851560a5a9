import hashlib

from segue.library.arrayfile import ArrayReader


def array_file(segue, path):
    return segue.home.library / "arrays" / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.npz"


def stored(segue, path, name):
    """One of the arrays that the daemon made of an indexed file."""
    with ArrayReader(array_file(segue, path)) as record:
        return record.rows(name)
