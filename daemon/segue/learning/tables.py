"""Reading the text files that labels come in, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from segue.errors import NotFoundError, WrongCallError


def read_text(path: Path) -> str:
    if not path.is_file():
        raise NotFoundError(f"There is no file {path}. Check its name and its folder.")
    try:
        content = path.read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise WrongCallError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error
    except UnicodeDecodeError:
        raise WrongCallError(f"{path} is not Unicode text. Save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise WrongCallError(f"{path} is not JSON from line {error.lineno} on. Get a fresh copy of it.") from None


def read_table(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, for messages, and its cells by heading. The table starts at the line that names `columns`."""
    text = read_text(path)
    for delimiter in ",;\t|":
        reader, headings = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), None
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if set(columns) <= set(names := [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]):
                    headings = names
                elif headings and any(cells):
                    place = f"{path}, line {reader.line_num}"
                    if any(cells[len(headings) :]):
                        raise WrongCallError(f"{place} has more cells than headings. Quote any with a {delimiter!r}.")
                    yield place, dict.fromkeys(headings, "") | dict(zip(headings, cells, strict=False))
        except csv.Error as error:
            raise WrongCallError(f"{path}, line {reader.line_num} is not CSV ({error}). Save it again.") from None
        if headings:
            return
    raise WrongCallError(f"{path} has no line of headings with {', '.join(columns)}. Add one above the rows.")
