"""From lists of results to the table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from benchmarks.quality.cases import CaseSet

Rows = list[tuple[str, int]]
"""Shot and frame, best first."""


@dataclass
class Results:
    """Each list has an entry for every case, or is empty because it was not measured."""

    found: list[Rows]
    paper: list[list[str]] = field(default_factory=list)
    exact: list[Rows] = field(default_factory=list)
    exact_seconds: list[float] = field(default_factory=list)
    top_tens: list[dict[str, list[str]]] = field(default_factory=list)
    """By the query's look, "clean" among them, and only for cases with copies."""


def names(rows: Rows) -> list[str]:
    return [name for name, _ in rows]


def figures(case_set: CaseSet, results: Results) -> dict[str, str]:
    cases, shots = case_set.cases, case_set.shots

    def rates(prefix: str, lists: Sequence[list[str]]) -> dict[str, str]:
        return {
            prefix + title: _share(case.planted in listed[:top] for case, listed in zip(cases, lists, strict=True))
            for title, top in (("first", 1), ("top five", 5))
        }

    column = {"fewest distractors": str(min(len(case_set.scope(case)) - 1 for case in cases))}
    column |= rates("", [names(rows) for rows in results.found])
    column["first, behind 50 takes"] = _share(
        names(rows)[:1] == [case.planted] for case, rows in zip(cases, results.found, strict=True) if case.takes
    )
    if results.paper:
        column |= rates("paper: ", results.paper)
    if results.exact:
        column |= rates("exact: ", [names(rows) for rows in results.exact])
        column["exact: within a frame"] = _share(
            any(name == case.planted and abs(frame - shots[name].mark) <= 1 for name, frame in rows)
            for case, rows in zip(cases, results.exact, strict=True)
            if case.has_exact_frame
        )
        column["exact: median, worst s"] = f"{median(results.exact_seconds):.1f}, {max(results.exact_seconds):.1f}"
    if tens := [one for one in results.top_tens if one["clean"]]:
        for look in ("log", "burnt-in"):
            kept = fmean(len({*one["clean"]} & {*one[look]}) for one in tens)
            column[f"{look}: top ten kept"] = f"{kept:.1f} of {fmean(len(one['clean']) for one in tens):.3g}"
        for look in ("burnt-in", "clean"):
            firsts = (any(shots[name].is_watermarked for name in one[look][:1]) for one in tens)
            column[f"{look}: watermarked first"] = _share(firsts)
    return column


def table(columns: dict[str, dict[str, str]]) -> str:
    fullest_first = sorted(columns.values(), key=len, reverse=True)
    titles = dict.fromkeys(title for column in fullest_first for title in column)
    rows = [["", *columns], ["-" * 27, *("-" * 13 for _ in columns)]]
    rows += [[title, *(column.get(title, "") for column in columns.values())] for title in titles]
    return "\n".join(f"| {row[0]:27} | {' | '.join(f'{cell:13}' for cell in row[1:])} |" for row in rows)


def _share(outcomes: Iterable[bool]) -> str:
    hits = list(outcomes)
    return f"{fmean(hits):.0%} ({sum(hits)}/{len(hits)})" if hits else ""
