"""The bridges, each told where its daemon is."""

import io
import json
import sys
import zipfile
from pathlib import Path

from segue import __version__
from segue.home import Home
from segue.hosts.lua import lua_literal
from segue.setup.account import Account
from segue.setup.steps import Register, Step, Write
from segue.shipped import PLUGINS

_MENU = {
    "Find Match": "find_match",
    "Find Source": "find_source",
    "Index Bins": "index_bins",
    "Mark Timeline": "mark_timeline",
    "Clear Segue Markers": "clear_markers",
}
_MENU_SCRIPT = """\
# Written by `segue install`.
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, {package!a})
from segue_resolve.actions import run

run({action!a}, globals(), {settings!a})
"""


def resolve_steps(home: Home, account: Account) -> list[Step]:
    """The scripts' shared code lies elsewhere, because Resolve lists every file under Scripts in its menu."""
    menu, package = account.resolve_scripts / "Utility" / "Segue", home.bridges
    settings = {
        "endpoint": str(home.endpoint_file),
        "start_command": [str(account.python), "-P", "-m", "segue.cli", "audition", "--no-browser"],
        "environment": home.environment(),
    }
    modules = sorted((PLUGINS / "resolve" / "segue_resolve").glob("*.py"))
    steps: list[Step] = [Write(package / "segue_resolve" / module.name, module.read_bytes()) for module in modules]
    for title, action in _MENU.items():
        script = _MENU_SCRIPT.format(package=str(package), action=action, settings=settings)
        steps.append(Write(menu / f"{title}.py", script.encode()))
    folder = lua_literal(mailbox_folder(home))
    lua = (PLUGINS / "resolve" / "find.lua").read_bytes().replace(b'"@FOLDER@"', folder.encode())
    for what in ("Match", "Source"):
        steps.append(Write(menu / f"Find {what} (free edition).lua", lua.replace(b"@WHAT@", what.lower().encode())))
    return steps


def mailbox_folder(home: Home) -> str:
    """Lua opens files by the ANSI code page on Windows, so there it gets the short name, which is ASCII."""
    folder = str(home.folder)
    if sys.platform == "win32" and not folder.isascii():
        import ctypes

        short = ctypes.create_unicode_buffer(32768)
        folder = short.value if ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short)) else folder
    return str(Path(folder, home.watched.name, "_"))[:-1]


def premiere_steps(home: Home, account: Account) -> list[Step]:
    package = Write(home.bridges / "Segue.ccx", panel_package(home))
    if not account.has_adobe_installer:
        return [package]
    agent, dash = str(account.adobe_installer), "/" if account.system == "win32" else "--"
    add, remove = [agent, f"{dash}install", str(package.path)], [agent, f"{dash}remove", "Segue"]
    return [package, Register("the Premiere panel", add, remove, [agent, f"{dash}list", "all"], "Segue")]


def panel_package(home: Home) -> bytes:
    """A .ccx is a plain ZIP. Its dates are fixed, so that the same panel gives the same bytes."""
    files = {path.name: path.read_bytes() for path in sorted((PLUGINS / "premiere" / "panel").glob("[!.]*"))}
    files["manifest.json"] = json.dumps({**json.loads(files["manifest.json"]), "version": __version__}).encode()
    files["settings.js"] = f"module.exports = {json.dumps({'endpoint': str(home.endpoint_file)})};\n".encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
