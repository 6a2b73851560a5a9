"""Putting a kind's cases to the daemon."""

import time
from pathlib import Path

from benchmarks.quality.cases import CaseSet
from benchmarks.quality.scoring import Results, Rows, names
from segue.cli.client import Client
from segue.v1 import segue_pb2 as api


def ask(client: Client, case_set: CaseSet, folder: Path, exact: bool) -> Results:
    def find(query: str, scope: list[str], **options: bool) -> Rows:
        request = api.FindRequest(
            path=str(folder / query),
            at=f"{case_set.shots[query].mark}f",
            within=[str(folder / name) for name in scope],
            options={"kind": case_set.kind, **options},
        )
        matches = client.stream("Find", request).matches
        return [(Path(one.path).relative_to(folder).as_posix(), one.frame) for one in matches]

    for failure in client.stream("Index", api.IndexRequest(paths=[str(folder / one) for one in case_set.shots])).failed:
        raise SystemExit(f"{failure.path}: {failure.reason}")
    results = Results([])
    for case in case_set.cases:
        scope = case_set.scope(case)
        results.found.append(find(case.query, scope + case.takes))
        if exact:
            start = time.perf_counter()
            results.exact.append(find(case.query, scope + case.takes, exact=True))
            results.exact_seconds.append(time.perf_counter() - start)
        if case.copies:
            looks = {"clean": case.query, **case.copies}
            results.top_tens.append({look: names(find(query, scope, all=True)) for look, query in looks.items()})
    return results
