import threading
from types import SimpleNamespace

from segue.library import mounts
from segue.library.catalogue import Library
from segue.library.places import Place, Presence
from segue.media.identity import Stamp


def test_media_on_a_mount_that_hangs_is_offline_until_it_answers(tmp_path, monkeypatch):
    share, asked, back = tmp_path / "share", [], threading.Event()

    def disk_usage(point):
        if point.startswith(str(share)):
            asked.append(threading.current_thread())
            back.wait()

    listed = [SimpleNamespace(mountpoint=str(one)) for one in (tmp_path, share)]
    monkeypatch.setattr(mounts.psutil, "disk_partitions", lambda all: listed)
    monkeypatch.setattr(mounts.shutil, "disk_usage", disk_usage)
    places = Library(tmp_path / "library").places
    for name in ("share", "share two"):
        (tmp_path / name).mkdir()
        (clip := tmp_path / name / "a.mov").touch()
        places._hold(Place(str(clip), name, Stamp.of(clip), name))
    assert [places.locate("share").presence for _ in range(50)] == [Presence.OFFLINE] * 50 and len(asked) == 1
    assert places.locate("share two").presence is Presence.ONLINE
    back.set(), asked[0].join()
    assert places.locate("share").presence is Presence.ONLINE
