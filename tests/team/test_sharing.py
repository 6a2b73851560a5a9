import json
import os
import shutil
import stat
import unicodedata

import pytest

from segue.media.identity import Stamp
from segue.service.team import errands
from segue.service.team.folder import run_errand
from segue.service.team.layout import Share
from segue.service.team.likeness import Likeness
from tests.driver import Segue, tally, wait_until
from tests.footage import cube_rows
from tests.stored import array_file, stored
from tests.team.production import counts, results, start

SECOND = 10**9
MODIFIED_NS = 1_700_000_001 * SECOND + 123_456_789


def entries(folder, segue=None, clip=None):
    return sorted(Share(folder).root.glob(f"arrays/*/{array_file(segue, clip).stem if clip else ''}*"))


def mounted_elsewhere(clips, folder, tick_ns):
    folder.mkdir(parents=True)
    for clip in clips:
        modified_ns = clip.stat().st_mtime_ns // tick_ns * tick_ns
        os.utime(shutil.copy(clip, folder), ns=(modified_ns, modified_ns))
    return [folder / clip.name for clip in clips]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory, finished):
    """A share that was switched on after its library had been indexed."""
    folder = tmp_path_factory.mktemp("équipe")
    folder.chmod(0o777)
    segue = Segue(shutil.copytree(finished[0].folder, tmp_path_factory.mktemp("assistant") / "home"))
    try:
        shared = segue.json("share", folder)
        assert shared["published"] + shared["already_shared"] == len(entries(folder)) == 4
        assert segue.json("share") == {"folder": str(folder), "published": 0, "already_shared": 4, "warnings": []}
    finally:
        segue.stop()
    return folder


@pytest.fixture
def share(stocked, tmp_path):
    return shutil.copytree(stocked, tmp_path / "mount" / "team")


def test_another_machine_neither_decodes_nor_reads_through(machine, share, clips, undisturbed, tmp_path):
    segue, rig = machine(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "no-model"))
    segue.run("share", share)
    over_smb = mounted_elsewhere(clips[:2], tmp_path / "Z", 100)
    on_hfs = mounted_elsewhere(clips[2:3], tmp_path / "Volumes" / clips[0].parent.name, SECOND)
    (copied := tmp_path / "desktop" / clips[3].name).parent.mkdir()
    shutil.copy(clips[3], copied)
    theirs = [*over_smb, *on_hfs, copied]
    assert segue.json("index", *theirs) == tally(0, 4, taken_up=4)
    assert (rig.names("began"), rig.names("hashed")) == ([], [copied.name])
    assert results(segue, theirs) == undisturbed

    # Each library has its own, so that titles do not mix.
    segue.run("library", "--new", tmp_path / "other title")
    assert segue.json("share")["folder"] == segue.json("status")["shared_folder"] == ""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_all_who_may_write_to_the_folder_may_write_within_it(stocked):
    assert {stat.S_IMODE(one.stat().st_mode) for one in stocked.rglob("*") if one.is_dir()} == {0o777}
    assert {stat.S_IMODE(one.stat().st_mode) for one in entries(stocked)} == {0o666}


def test_only_abandoned_drafts_are_cleared_away(tmp_path):
    (share := Share(tmp_path)).drafts.mkdir(parents=True)
    abandoned, fresh, arrays = (share.drafts / f"{'a' * 64}{end}.npz" for end in ("." + "b" * 32, "." + "c" * 32, ""))
    for path in (abandoned, fresh, arrays):
        path.touch()
        os.utime(path, None if path == fresh else (0, 0))
    run_errand(errands.ListEntries(share), lambda _: None)
    assert set(share.drafts.iterdir()) == {fresh, arrays}


def test_machines_write_at_once_and_a_lut_is_part_of_the_key(machine, clips, undisturbed, tmp_path):
    (folder := tmp_path / "team").mkdir()
    team = [machine(), machine()]
    for segue, rig in team:
        segue.run("share", folder)
        rig.arm(clips[0], "pause")
    with start(team[0][0], "index", clips[0].parent) as first, start(team[1][0], "index", clips[0].parent) as second:
        for _, rig in team:
            rig.wait_at(clips[0])
        for _, rig in team:
            rig.disarm(clips[0])
        runs = [json.loads(command.communicate()[0]) for command in (first, second)]
    assert not any(run["failed"] or run["warning"] for run in runs)
    assert len(entries(folder)) == len(clips) and not list(Share(folder).drafts.iterdir())
    assert all(results(segue, clips) == undisturbed for segue, _ in team)

    (graded,) = mounted_elsewhere(clips[:1], tmp_path / "graded", 1)
    graded.with_suffix(".cube").write_text(f"LUT_3D_SIZE 2\n{cube_rows(lambda colours: colours * (1, 0.5, 0), 2)}")
    assert [counts(segue.json("index", graded)) for segue, _ in team] == [(1, 0, []), (0, 1, [])]
    assert len(stored(team[1][0], graded, "lut")) == 1 and len(entries(folder)) == len(clips) + 1


def test_a_bad_or_absent_share_is_reported_and_made_good(machine, share, clips, undisturbed, tmp_path):
    segue, rig = machine()
    assert "no folder" in segue.refusal("share", tmp_path / "mistyped")
    segue.run("share", share)

    (damaged,), (withheld,) = entries(share, segue, clips[0]), entries(share, segue, clips[1])
    damaged.write_bytes(damaged.read_bytes()[:-100])
    done = segue.run("index", clips[0])
    assert "1 indexed" in done.stdout and f"{damaged} was refused" in done.stderr
    assert damaged.read_bytes() == array_file(segue, clips[0]).read_bytes()

    withheld.unlink()
    away = share.rename(tmp_path / "away")
    share.mkdir()  # the bare mount point
    result = segue.json("index", clips[1])
    assert counts(result) == (1, 0, []) and "is away" in result["warning"]
    assert segue.json("status")["warnings"] == [result["warning"]]
    assert "will be removed" in segue.run("forget", clips[0]).stderr
    assert not list(share.iterdir())

    segue.stop()
    share.rmdir()
    away.rename(share)
    segue.run("bins")
    wait_until(lambda: withheld.exists() and not damaged.exists(), 300)

    # A sighting that is wrong must not get one clip's arrays published as another's.
    run_errand(errands.Vouch(Share(share), clips[2], Stamp.of(clips[2]), "0" * 64), lambda _: None)
    next(Share(share).root.glob(f"sightings/*/*{array_file(segue, clips[2]).stem}")).unlink()
    (stray := Share(share).arrays_of("0" * 64)).mkdir(exist_ok=True)
    (stray / f"{'0' * 64}.other-models.npz").touch()
    assert "took it for another" in segue.json("index", clips[2], status=1)["failed"][0]["reason"]

    assert counts(segue.json("index", clips[0].parent)) == (1, 3, [])
    assert rig.names("began") == [clips[0].name, clips[0].name, clips[1].name]
    assert results(segue, clips) == undisturbed
    segue.run("forget", clips[3])
    assert not entries(share, segue, clips[3])
    assert segue.json("share", "--off")["folder"] == ""


@pytest.mark.soak
def test_a_share_that_hangs_is_waited_for_once(machine, share, clips, undisturbed):
    segue, rig = machine(SEGUE_STALL_SECONDS="20")
    segue.run("share", share)
    (rig.folder / "dead-mount").touch()
    for some, expected in ((clips[:1], (1, 0, [])), (clips, (3, 1, []))):
        result = segue.json("index", *some)
        assert counts(result) == expected and "left alone" in result["warning"]
    assert len(rig.entries("met")) == 1
    assert results(segue, clips) == undisturbed


def likeness(tmp_path, name, modified_ns, content=b"frames"):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return Likeness.of(path, Stamp(len(content), modified_ns))


@pytest.mark.parametrize(
    ("name", "modified_ns", "is_same"),
    [
        ("Z/été.mov", MODIFIED_NS // 100 * 100, True),
        ("Z/" + unicodedata.normalize("NFD", "ÉTÉ.MOV"), MODIFIED_NS // 10**7 * 10**7, True),
        ("hfs/v1/été.mov", MODIFIED_NS // SECOND * SECOND, True),
        ("fat/v1/été.mov", MODIFIED_NS // SECOND * SECOND + SECOND, True),
        ("v2/été.mov", MODIFIED_NS // SECOND * SECOND, False),
        ("later/v1/été.mov", MODIFIED_NS + 1002, False),
        ("later/v1/été.mov", MODIFIED_NS // SECOND * SECOND + 2 * SECOND, False),
        ("v1/été-2.mov", MODIFIED_NS, False),
    ],
)
def test_which_files_pass_for_one_unread(tmp_path, name, modified_ns, is_same):
    assert likeness(tmp_path, name, modified_ns).is_surely(likeness(tmp_path, "v1/été.mov", MODIFIED_NS)) == is_same


def test_other_samples_are_another_file(tmp_path):
    assert not likeness(tmp_path, "a.mov", MODIFIED_NS).resembles(likeness(tmp_path, "a.mov", MODIFIED_NS, b"framed"))
