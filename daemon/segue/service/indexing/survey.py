"""Which of some files are new. One that is known costs a few look-ups in memory, and is not opened."""

import contextlib
import dataclasses
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from segue.analysis.grade import Lut
from segue.analysis.record import people_finder_of
from segue.errors import unreadable
from segue.library.catalogue import Library
from segue.library.failures import Failure
from segue.library.paths import within
from segue.library.places import Place
from segue.matching.corpus import Corpus
from segue.media.identity import Stamp, fingerprint, is_stretch_of
from segue.media.scan import list_media
from segue.media.sequence import Sequence
from segue.service.analyser import NewFile
from segue.service.indexing.outcome import Outcome, Purpose
from segue.service.indexing.renditions import clip_name
from segue.service.indexing.stock import Stock
from segue.service.luts import Fault, LutFinder, digest_of


class Survey:
    """For one call. Making one lists the files, and so belongs in a thread, like its methods."""

    def __init__(
        self, library: Library, corpus: Corpus, stock: Stock, paths: Iterable[Path], purpose: Purpose, people: str
    ) -> None:
        self._library, self._places, self._corpus, self._stock = library, library.places, corpus, stock
        self.purpose, self.outcome, self._people = purpose, Outcome(), people
        self.listing = list_media(paths, self._has_met)
        self.outcome.failures.update((path, str(unreadable(one))) for path, one in self.listing.unreadable.items())
        # Bins are remembered so that a clip gets the same LUT however it is named. A search makes none.
        for folder in self.listing.bins if purpose is Purpose.ORDER else ():
            with contextlib.suppress(UnicodeEncodeError):  # each of its files is reported
                library.bins.add(folder)
        bins = library.bins.all()
        self._luts, self._is_in_a_bin = LutFinder(bins), within(bins)
        self.namesakes: dict[Path, int] = {}
        """For camera raw that has failed before, how many analysed files have its name."""
        self._best_copies: dict[str, list[Path]] = {}

    def unknown(self, is_seen_to: Callable[[Path], bool] = lambda _: False) -> dict[Path, Stamp]:
        """The rest go in the outcome. Those in folders that `is_seen_to` vouches for are left waiting."""
        unknown: dict[Path, Stamp] = {}
        raw: dict[Path, Stamp] = {}
        is_the_librarys = within([self._library.folder])
        for path, stamp in self.listing.stamps.items():
            if (place := self._places.at(path, stamp)) and self._serves(place, path, stamp):
                self.outcome.media_ids[path] = place.media_id
            elif (failure := self._library.failures.at(path, stamp)) and self._stands(failure, path):
                if failure.reason:
                    self.outcome.failures[path] = failure.reason
                if failure.is_raw and not is_seen_to(path):
                    raw[path] = stamp
            elif not place and self._stays_forgotten(path, stamp, is_seen_to):
                continue
            elif path not in self.listing.named and is_seen_to(path):
                self.outcome.waiting.add(path)
            elif not is_the_librarys(path):
                unknown[path] = stamp
        self._drop_failures_of_absent_files()
        return unknown | self._with_namesakes(raw, unknown)

    def new_files(self, unknown: dict[Path, Stamp]) -> list[NewFile]:
        """Those that have not just been moved."""
        new_files, moved = [], []
        for path, stamp in unknown.items():
            try:
                str(path).encode()
                file = NewFile(path, stamp, fingerprint(path, stamp))
            except UnicodeEncodeError:
                self.outcome.failures[path] = "unreadable: its name is not valid Unicode. Rename it"
            except OSError as error:
                self.outcome.failures[path] = str(unreadable(error))
            else:
                if (place := self._places.with_fingerprint(file.fingerprint)) and self._serves(place, path, stamp):
                    moved.append(dataclasses.replace(place, path=str(path), stamp=stamp))
                    self.outcome.media_ids[path] = place.media_id
                elif place or not (
                    self.purpose is Purpose.UPKEEP and self._library.bins.is_forgotten(file.fingerprint)
                ):
                    new_files.append(file)
        self._library.place(moved)
        return new_files

    def offer(self, media_id: str, path: Path) -> Lut | Fault | None:
        if media_id not in self._best_copies:
            copies = {Path(one.path): one for one in self._places.of(media_id) if one.twin is None}
            holders = (copy for copy in self._luts.by_claim(copies) if self._places.holds(copies[copy]))
            self._best_copies[media_id] = [best] if (best := next(holders, None)) else []
        return self._luts.for_copies([path, *self._best_copies[media_id]])

    def is_current(self, media_id: str, path: Path) -> bool:
        """Whether it is searchable, with the LUT that it should have, and with its people found as was asked."""
        if media_id not in self._corpus or not (grading := self._stock.gradings.get(media_id)):
            return False
        if self._people and self._people != people_finder_of(self._library.makers(media_id)):
            return False
        offer = self.offer(media_id, path)
        if offer is None and grading.lut and self.purpose is Purpose.QUERY and not self._is_in_a_bin(path):
            return True  # its bin has been mounted elsewhere, and nothing says how high to look there
        wanted = digest_of(offer.table) if isinstance(offer, Lut) and offer.suits(grading.flatness) else None
        return grading.lut == wanted

    def note_lut_fault(self, media_id: str, path: Path) -> None:
        """Only once it is analysed is it known whether a faulty LUT bears on it."""
        offer, grading = self.offer(media_id, path), self._stock.gradings.get(media_id)
        if isinstance(offer, Fault) and grading and offer.suits(grading.flatness):
            self.outcome.failures[offer.path] = offer.reason

    def reconsider(self, media_id: str) -> None:
        """It may have other copies by now."""
        self._best_copies.pop(media_id, None)

    def note_defects(self) -> None:
        media_ids = self.outcome.media_ids
        defects = {clip.media.id: clip.media.info.defect for clip in self._corpus.clips(set(media_ids.values()))}
        self.outcome.failures |= {path: defects[one] for path, one in media_ids.items() if defects.get(one)}

    def _has_met(self, path: Path, stamp: Stamp) -> bool:
        return bool(self._places.at(path, stamp) or self._library.failures.at(path, stamp))

    def _was_in_pieces(self, path: Path, stamp: Stamp) -> bool:
        """Whether it is a sequence that lacked an image when last seen. Its pieces must give way to it."""
        if (seen := self._places.seen_at(path)) and seen[-1].stamp != stamp:
            with contextlib.suppress(OSError):
                return (images := Sequence.at(path)) is not None and is_stretch_of(images, 0, seen[-1].stamp)
        return False

    def _serves(self, place: Place, path: Path, stamp: Stamp) -> bool:
        if self._was_in_pieces(path, stamp):
            return False
        if place.twin:
            return place.media_id in self._corpus
        if is_current := self.is_current(place.media_id, path):
            self.note_lut_fault(place.media_id, path)
        return is_current

    def _stays_forgotten(self, path: Path, stamp: Stamp, is_seen_to: Callable[[Path], bool]) -> bool:
        if path in self.listing.named or not self._library.bins.is_forgotten_at(path, stamp):
            return False
        return self.purpose is Purpose.UPKEEP or is_seen_to(path)

    def _stands(self, failure: Failure, path: Path) -> bool:
        if self.purpose is not Purpose.UPKEEP and path in self.listing.named:
            return False
        return failure.retry_at is None or (self.purpose is not Purpose.ORDER and time.time() < failure.retry_at)

    def _with_namesakes(self, raw: dict[Path, Stamp], unknown: Iterable[Path]) -> dict[Path, Stamp]:
        """The camera raw that may have a proxy by now. A scan does not try the same ones again."""
        if not raw:
            return {}
        failed, new_names = self._library.failures.all(), set(map(clip_name, unknown))
        counts = Counter(clip_name(Path(one.path)) for one in self._places.all() if not one.twin)
        self.namesakes = {path: counts[clip_name(path)] for path in raw}

        def has_untried(path: Path) -> bool:
            tried = failure.namesakes if (failure := failed.get(str(path))) else None
            return self.namesakes[path] not in (0, None if self.purpose is Purpose.ORDER else tried)

        return {path: stamp for path, stamp in raw.items() if clip_name(path) in new_names or has_untried(path)}

    def _drop_failures_of_absent_files(self) -> None:
        if self.listing.bins and (failed := self._library.failures.all()):
            is_inside, listed = within(self.listing.bins), set(map(str, self.listing.stamps))
            self._library.failures.remove([path for path in failed if path not in listed and is_inside(path)])
