"""`segue install`, `uninstall`, `doctor` and `bundle`. The last two load the hub's client, which is slow."""

import dataclasses
import json
from pathlib import Path

import click

from segue.cli.client import connect, stop_daemon
from segue.cli.options import PATH, json_option
from segue.cli.report import complain, plain
from segue.home import Home
from segue.setup import install as installing
from segue.setup.account import Account
from segue.setup.login import WITHOUT_SYSTEMD, lacks_systemd
from segue.v1 import segue_pb2 as api

dry_run_option = click.option("--dry-run", is_flag=True, help="List the changes, and make none.")


@click.command()
@click.option("--models", type=PATH, metavar="FOLDER", help="Copy the model from an offline bundle's models folder.")
@dry_run_option
@json_option
def install(models: Path | None, dry_run: bool, as_json: bool) -> int:
    """Put the bridges into Resolve and Premiere, and start Segue at login."""
    home, account = Home.of_user(), Account.of_user()
    if models and not dry_run:
        from segue.setup.bundle import take_model

        take_model(models, home)
    changes = installing.install(home, account, dry_run)
    changes.steps += [f"copy the model from {models}"] * bool(models)
    if not dry_run:
        connect(home, replace_other_version=True)
    closing = ["Restart Resolve, and look under Workspace > Scripts > Segue."]
    closing += ["Restart Premiere, and look under Window > UXP Plugins."] * account.has_adobe_installer
    closing += [f"A timeline that is put in {plain(str(home.watched))} comes back marked."]
    closing += [f"systemd is not running here. {WITHOUT_SYSTEMD}"] * lacks_systemd(account)
    return _show(changes, dry_run, as_json, "\n".join(closing))


@click.command()
@dry_run_option
@json_option
def uninstall(dry_run: bool, as_json: bool) -> int:
    """Undo `segue install`. The library is kept."""
    home = Home.of_user()
    is_running = home.endpoint() is not None if dry_run else stop_daemon(home)
    changes = installing.uninstall(Account.of_user(), dry_run)
    changes.steps[:0] = ["stop the daemon"] * is_running
    closing = f"The library is kept in {plain(str(home.folder))}" if changes.steps else "Nothing is installed."
    return _show(changes, dry_run, as_json, closing)


@click.command()
@json_option
def doctor(as_json: bool) -> int:
    """Say what is wrong, and what to do about it."""
    from segue.setup.doctor import examine

    home = Home.of_user()
    checks = list(examine(home, Account.of_user(), lambda: connect(home).call("Status", api.StatusRequest())))
    if as_json:
        print(json.dumps({"checks": [{**dataclasses.asdict(one), "ok": not one.remedy} for one in checks]}, indent=2))
    else:
        for check in checks:
            print(f"{'FIX' if check.remedy else 'ok':4} {check.name}: {plain(check.finding)}")
            print(f"     {plain(check.remedy)}\n" * bool(check.remedy), end="")
    return int(any(check.remedy for check in checks))


@click.command()
@click.argument("folder", type=PATH)
@click.argument("pip_options", nargs=-1)
@click.option("--from", "source", default="", metavar="SOURCE", help="Segue's folder or wheel, if that has moved.")
@json_option
def bundle(folder: Path, pip_options: tuple[str, ...], source: str, as_json: bool) -> int:
    """Gather all that a computer without a network needs into FOLDER. Options after -- go to pip."""
    from segue.setup.bundle import gather

    gather(folder, Home.of_user(), source, pip_options)
    advice = f"Carry {plain(str(folder))} over, and run install.sh or install.cmd in it."
    print(json.dumps({"folder": str(folder)}) if as_json else advice)
    return 0


def _show(changes: installing.Changes, is_dry_run: bool, as_json: bool, closing: str) -> int:
    if as_json:
        print(json.dumps({**dataclasses.asdict(changes), "dry_run": is_dry_run}, indent=2))
    else:
        for step in changes.steps:
            print(plain(f"would {step}" if is_dry_run else step))
        print("Nothing was changed." if is_dry_run else closing)
    for failure in changes.failed:
        complain(failure)
    return int(bool(changes.failed))
