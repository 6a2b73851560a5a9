"""`segue audition`, `status` and `stop`."""

import json
import webbrowser

import click

from segue.cli import report
from segue.cli.client import stop_daemon
from segue.cli.options import json_option
from segue.cli.running import call
from segue.home import Home
from segue.v1 import segue_pb2 as api


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@json_option
def audition(no_browser: bool, as_json: bool) -> int:
    """Open the page where cuts are played, kept and rejected."""
    address = call("Invite", api.InviteRequest()).address
    print(json.dumps({"address": address}) if as_json else f"Open {address} (good for one visit)", flush=True)
    if not no_browser and not as_json:
        webbrowser.open(address)
    return 0


@click.command()
@json_option
def status(as_json: bool) -> int:
    """Describe the daemon and its library."""
    response = call("Status", api.StatusRequest())
    (report.print_json if as_json else report.print_status)(response)
    return 0


@click.command()
@json_option
def stop(as_json: bool) -> int:
    """End the daemon."""
    stopped = stop_daemon(Home.of_user())
    print(json.dumps({"stopped": stopped}) if as_json else "Stopped." if stopped else "No daemon is running.")
    return 0
