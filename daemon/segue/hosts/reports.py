"""From a bridge's report to its host's timeline."""

from collections.abc import Sequence

from segue.errors import WrongCallError
from segue.hosts.open_timeline import OpenTimeline
from segue.hosts.premiere import Premiere
from segue.hosts.resolve import Resolve
from segue.v1 import segue_pb2 as api

_HOSTS: dict[int, type[Resolve | Premiere]] = {api.HOST_RESOLVE: Resolve, api.HOST_PREMIERE: Premiere}


def open_timeline(raw: api.HostTimeline, project: Sequence[api.ProjectItem] = ()) -> OpenTimeline:
    if raw.host not in _HOSTS:
        raise WrongCallError("Say which host the timeline is open in.")
    try:
        return _HOSTS[raw.host](raw, project)
    except (ValueError, ArithmeticError) as error:
        raise WrongCallError(
            "The host gave a time that is no number, so close any open dialog and try again."
        ) from error
