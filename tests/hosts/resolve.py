"""The installed Resolve scripts, run against the fake Resolve, with a stand-in for the audition page."""

import contextlib
import dataclasses
import runpy
import threading
from concurrent.futures import ThreadPoolExecutor

from segue.setup.account import Account
from segue.setup.bridges import resolve_steps
from segue.setup.steps import Record
from segue.v1 import segue_pb2 as api
from segue.v1.segue_pb2_grpc import SegueStub
from tests.driver import wait_until
from tests.hosts.fake_lua import Sandbox


class Menu:
    def __init__(self, home, folder, **account):
        self._folder = folder / "Utility" / "Segue"
        record = Record()
        for step in resolve_steps(home, dataclasses.replace(Account.of_user(), resolve_scripts=folder, **account)):
            record.perform(step)

    def choose(self, title, app):
        if title == "Lua" or title.endswith("(free edition)"):
            sandbox = Sandbox(app, self._folder / "Fusion.prefs")
            shown = sandbox.run(self._folder / f"{title.replace('Lua', 'Find Match (free edition)')}.lua")
            assert not sandbox.preferences
            return shown
        runpy.run_path(str(self._folder / f"{title}.py"), app.script_globals())
        return None


class Watcher:
    """Keeps calling Watch, as an open page does."""

    def __init__(self, client):
        self._client, self._call, self._is_open = client, None, True
        self.state = client.call("Watch", api.WatchRequest(from_page=True))
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()

    def _watch(self):
        watch = SegueStub(self._client.channel).Watch.future
        while self._is_open:
            self._call = watch(
                api.WatchRequest(revision=self.state.revision, from_page=True), metadata=self._client.metadata
            )
            if not self._is_open:
                self._call.cancel()
            with contextlib.suppress(Exception):
                self.state = self._call.result()

    def close(self):
        self._is_open = False
        if self._call:
            self._call.cancel()
        self._thread.join()

    def choose(self, kind="framing", exact=False, **choices):
        """Searches again from the last frame, by choices that then hold."""
        options = api.SearchOptions(kind=kind, exact=exact, top=24)
        request = api.FindAtPlayheadRequest(audition=self.state.audition.id, options=options, for_page=True, **choices)
        audition = self._client.stream("FindAtPlayhead", request).audition
        wait_until(lambda: self.state.audition == audition)
        return audition

    def send(self, place=False, count=1, **nudges):
        cuts = [api.Cut(pair=pair, **nudges) for pair in self.state.audition.pairs[:count]]
        return self._client.call(
            "Send", api.SendRequest(audition=self.state.audition.id, cuts=cuts, place=place)
        ).outcome


class Bench:
    """One page, and any number of Find Matches. Each one's script ends when the next takes over."""

    def __init__(self, segue, menu):
        self.menu, self.page, self._scripts = menu, Watcher(segue.client()), ThreadPoolExecutor(4)
        self.runs = []

    def start(self, app, script):
        self.runs.append(self._scripts.submit(self.menu.choose, script, app))
        return self.runs[-1]

    def find(self, app, script="Find Match"):
        before, run = self.page.state.audition.id, self.start(app, script)
        wait_until(lambda: self.page.state.audition.id != before or run.done(), pause=0.002)
        assert self.page.state.audition.id != before, (run.result(), self.page.state.notice)
        return self.page.state.audition

    def close(self):
        self.page.close()
        self._scripts.shutdown()
        for run in self.runs:
            run.result()
