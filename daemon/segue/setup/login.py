"""Starting the daemon at login, without administrator rights. launchd and systemd restart it if it crashes."""

import os
import plistlib
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from segue.home import Home
from segue.setup.account import Account
from segue.setup.steps import Register, Step, Write

WITHOUT_SYSTEMD = "Add `segue status`, which starts the daemon, to your desktop's startup programs."
_LABEL = "org.segue.daemon"
_UNIT = """\
[Unit]
Description=Segue, which finds match cuts

[Service]
ExecStart={command}
Restart=on-abnormal

[Install]
WantedBy=default.target
"""
# `schtasks /SC ONLOGON` needs an administrator, and a trigger for one named user does not.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="User">
      <UserId>{user}</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User"><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


def login_steps(home: Home, account: Account) -> list[Step]:
    arguments = ["-P", "-m", "segue.service", "--home", str(home.folder), "--models", str(home.models), "--log"]
    if account.system == "darwin":
        agent = {
            "Label": _LABEL,
            "ProgramArguments": [str(account.python), *arguments],
            "RunAtLoad": True,
            "KeepAlive": {"Crashed": True},
            "ProcessType": "Interactive",  # launchd throttles the rest
        }
        return [Write(account.folder / "Library/LaunchAgents" / f"{_LABEL}.plist", plistlib.dumps(agent))]
    if account.system == "win32":
        return _logon_task(home, account, arguments)
    units = Path(os.environ.get("XDG_CONFIG_HOME") or account.folder / ".config", "systemd/user")
    unit = _UNIT.format(command=" ".join(map(_for_systemd, [str(account.python), *arguments])))
    # The link is all that `systemctl --user enable` makes, and needs no running session.
    enabled = Write(units / "default.target.wants/segue.service", units / "segue.service")
    return [Write(units / "segue.service", unit.encode()), enabled]


def lacks_systemd(account: Account) -> bool:
    return account.system == "linux" and not Path("/run/systemd/system").exists()


def _logon_task(home: Home, account: Account, arguments: list[str]) -> list[Step]:
    user, windowless = os.environ["USERNAME"], account.python.with_name("pythonw.exe")
    task = _TASK.format(
        user=escape(f"{os.environ['USERDOMAIN']}\\{user}"),
        program=escape(str(windowless)),
        arguments=escape(subprocess.list2cmdline(arguments)),
    )
    definition = Write(home.bridges / "logon-task.xml", task.encode("utf-16"))
    named = ["/TN", f"Segue for {user}"]  # all of a computer's users share one list of tasks
    add, remove = (
        ["schtasks", "/Create", *named, "/XML", str(definition.path), "/F"],
        ["schtasks", "/Delete", *named, "/F"],
    )
    return [definition, Register("the logon task", add, remove, ["schtasks", "/Query", *named], "Segue")]


def _for_systemd(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}
    return f'"{word.translate(str.maketrans(escapes))}"'
