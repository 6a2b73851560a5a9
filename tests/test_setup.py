"""`segue install`, `uninstall` and `doctor`, in a user's folder that the tests make."""

import dataclasses
import plistlib
import shlex
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from huggingface_hub.constants import HF_HOME

from segue.home import Home
from segue.setup.account import Account
from segue.setup.install import install, uninstall
from tests.driver import Segue, wait_until

REGISTRY = """#!/bin/sh
# Stands in for schtasks and for Adobe's installer, whose exit status says nothing.
case $1 in
  /Create|/install|--install) [ -e "$0.broken" ] || echo Segue >> "$0.list" ;;
  /Delete|/remove|--remove) [ -e "$0.broken" ] || rm -f "$0.list" ;;
  *) cat "$0.list" ;;
esac
exit 0
"""


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def user(tmp_path, monkeypatch):
    (folder := tmp_path / "Zoë & 100% $co").mkdir()
    (programs := tmp_path / "programs").mkdir()
    for name in ("schtasks", "agent"):
        (programs / name).write_text(REGISTRY)
        (programs / name).chmod(0o755)
    settings = {
        "HOME": folder,
        "APPDATA": folder / "Roaming",
        "COMMONPROGRAMFILES": programs,
        "USERNAME": "zoe",
        "USERDOMAIN": "R&D",
    }
    monkeypatch.setenv("HF_HOME", str(HF_HOME))
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PATH", str(programs), prepend=":")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return folder


def account_on(system, user):
    return dataclasses.replace(Account.of_user(system), adobe_installer=user.with_name("programs") / "agent")


@pytest.mark.parametrize(
    ("system", "scripts"),
    [
        ("darwin", "Library/Application Support/Blackmagic Design/DaVinci Resolve/Fusion/Scripts"),
        ("win32", "Roaming/Blackmagic Design/DaVinci Resolve/Support/Fusion/Scripts"),
        ("linux", ".local/share/DaVinciResolve/Fusion/Scripts"),
    ],
)
def test_uninstall_undoes_exactly_what_install_did(user, tmp_path, system, scripts):
    home = Home(user / "Segue", user / "models")
    home.library.mkdir(parents=True)
    (home.library / "catalogue.sqlite").write_bytes(b"kept")
    (user / scripts / "Utility").mkdir(parents=True)
    before, account = tree(tmp_path), account_on(system, user)
    planned = install(home, account, is_dry_run=True)
    assert tree(tmp_path) == before
    assert planned == install(home, account, is_dry_run=False) == install(home, account, is_dry_run=False)
    assert sorted(path.stem for path in (user / scripts / "Utility/Segue").iterdir()) == [
        *("Clear Segue Markers", "Find Match", "Find Match (free edition)", "Find Source"),
        *("Find Source (free edition)", "Index Bins", "Mark Timeline"),
    ]
    assert account.adobe_installer.with_suffix(".list").read_text() == "Segue\n"
    assert "manifest.json" in zipfile.ZipFile(home.bridges / "Segue.ccx").namelist()
    installed = tree(tmp_path)
    planned = uninstall(account, is_dry_run=True)
    assert tree(tmp_path) == installed
    assert uninstall(account, is_dry_run=False) == planned
    assert tree(tmp_path) == before


def test_a_script_that_the_user_has_changed_is_left_alone(user):
    home, account = Home(user / "Segue", user / "models"), account_on("linux", user)
    install(home, account, is_dry_run=False)
    (theirs := account.resolve_scripts / "Utility/Segue/Find Match.py").write_text("# mine")
    assert "is left alone" in install(home, account, is_dry_run=False).failed[0]
    assert f"leave {theirs}, which has been changed" in uninstall(account, is_dry_run=False).steps
    assert [path for path in user.rglob("*") if path.is_file()] == [theirs]


def test_adobes_installer_is_not_taken_at_its_word(user):
    account = account_on("darwin", user)
    account.adobe_installer.with_suffix(".broken").touch()
    (failure,) = install(Home(user / "Segue", user), account, is_dry_run=False).failed
    assert failure.startswith("Could not register the Premiere panel")


def test_what_could_not_be_unregistered_is_reported_and_tried_again(user):
    account = account_on("darwin", user)
    install(Home(user / "Segue", user), account, is_dry_run=False)
    (broken := account.adobe_installer.with_suffix(".broken")).touch()
    assert "Could not unregister the Premiere panel" in uninstall(account, is_dry_run=False).failed[0]
    broken.unlink()
    assert uninstall(account, is_dry_run=False).steps == ["unregister the Premiere panel"]


def test_installing_for_another_library_moves_the_bridges_over(user):
    account = account_on("linux", user)
    for name in ("Old", "New"):
        assert not install(Home(user / name, user), account, is_dry_run=False).failed
    assert "New" in (account.resolve_scripts / "Utility/Segue/Find Match.py").read_text()
    assert not [path for path in (user / "Old").rglob("*") if path.is_file()]


def test_the_logon_task_is_for_one_user_and_has_no_time_limit(user):
    install(home := Home(user / "Segue", user), account_on("win32", user), is_dry_run=False)
    task = ElementTree.parse(home.bridges / "logon-task.xml")
    facts = [task.findtext(f".//{{*}}{name}") for name in ("LogonTrigger/{*}UserId", "RunLevel", "ExecutionTimeLimit")]
    assert facts == ["R&D\\zoe", "LeastPrivilege", "PT0S"]
    assert f'--home "{home.folder}"' in task.findtext(".//{*}Arguments")


@pytest.mark.parametrize("system", ["darwin", "linux"])
def test_the_login_entrys_command_starts_this_librarys_daemon(user, system):
    driver = Segue(user / "Segue")
    install(driver.home, account_on(system, user), is_dry_run=False)
    if system == "darwin":
        command = plistlib.loads((user / "Library/LaunchAgents/org.segue.daemon.plist").read_bytes())[
            "ProgramArguments"
        ]
    else:
        unit = (user / ".config/systemd/user/default.target.wants/segue.service").read_text()
        command = shlex.split(unit.partition("ExecStart=")[2].partition("\n")[0].replace("%%", "%").replace("$$", "$"))
    with subprocess.Popen(command) as daemon:
        try:
            wait_until(driver.home.endpoint)
            assert driver.home.endpoint().pid == daemon.pid and driver.home.log.exists()
        finally:
            daemon.terminate()


def test_doctor_says_what_to_do(user):
    driver = Segue(user / "Segue", {"HF_HOME": str(user / "no models"), "HF_HUB_CACHE": str(user / "no models")})

    def remedies():
        checks = driver.json("doctor", status=1)["checks"]
        return {
            check["name"]: check["remedy"] for check in checks if not check["ok"] and "systemd" not in check["finding"]
        }

    try:
        before = remedies()
        assert "segue install" in before["Resolve scripts"] and "Index any clip while online" in before["Model"]
        driver.run("install")
        assert remedies().keys() - {"Disk", "Device"} == {"Model"}
        assert "The library is kept" in driver.run("uninstall").stdout
        assert driver.home.endpoint() is None and driver.home.library.exists()
    finally:
        driver.stop()


def test_once_the_model_is_present_nothing_leaves_loopback(a, tmp_path, suite):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "def note(event, details):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo') or event == 'import' and details[0] == 'torch':\n"
        f"        print(event, details[event == 'socket.connect'], file=open({str(tmp_path / 'calls')!r}, 'a'))\n"
        "sys.addaudithook(note)\n"
    )
    driver = Segue(tmp_path / "home", {"PYTHONPATH": str(tmp_path)})
    try:
        driver.run("find", a, "--sheet", tmp_path / "sheet.jpg")
        driver.run("audition")
        processes = [driver.daemon(), *driver.daemon().children(recursive=True)]
        peers = {one.raddr.ip for process in processes for one in process.net_connections() if one.raddr}
    finally:
        driver.stop()
    assert peers <= {"127.0.0.1", "::ffff:127.0.0.1"}
    assert set((tmp_path / "calls").read_text().splitlines()) == {"import torch"}
