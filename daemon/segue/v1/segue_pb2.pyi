from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SheetFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SHEET_FORMAT_UNSPECIFIED: _ClassVar[SheetFormat]
    SHEET_FORMAT_JPEG: _ClassVar[SheetFormat]
    SHEET_FORMAT_PNG: _ClassVar[SheetFormat]

class Host(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HOST_UNSPECIFIED: _ClassVar[Host]
    HOST_RESOLVE: _ClassVar[Host]
    HOST_PREMIERE: _ClassVar[Host]
SHEET_FORMAT_UNSPECIFIED: SheetFormat
SHEET_FORMAT_JPEG: SheetFormat
SHEET_FORMAT_PNG: SheetFormat
HOST_UNSPECIFIED: Host
HOST_RESOLVE: Host
HOST_PREMIERE: Host

class Progress(_message.Message):
    __slots__ = ("activity", "fraction", "stage")
    ACTIVITY_FIELD_NUMBER: _ClassVar[int]
    FRACTION_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    activity: str
    fraction: float
    stage: str
    def __init__(self, activity: _Optional[str] = ..., fraction: _Optional[float] = ..., stage: _Optional[str] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("path", "reason", "searchable")
    PATH_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SEARCHABLE_FIELD_NUMBER: _ClassVar[int]
    path: str
    reason: str
    searchable: bool
    def __init__(self, path: _Optional[str] = ..., reason: _Optional[str] = ..., searchable: _Optional[bool] = ...) -> None: ...

class IndexRequest(_message.Message):
    __slots__ = ("paths", "cluster", "watch", "people")
    PATHS_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    WATCH_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    paths: _containers.RepeatedScalarFieldContainer[str]
    cluster: str
    watch: bool
    people: str
    def __init__(self, paths: _Optional[_Iterable[str]] = ..., cluster: _Optional[str] = ..., watch: _Optional[bool] = ..., people: _Optional[str] = ...) -> None: ...

class IndexResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: IndexResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[IndexResult, _Mapping]] = ...) -> None: ...

class IndexResult(_message.Message):
    __slots__ = ("indexed", "reused", "failed", "taken_up", "warning", "waiting")
    INDEXED_FIELD_NUMBER: _ClassVar[int]
    REUSED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    TAKEN_UP_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    indexed: int
    reused: int
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    taken_up: int
    warning: str
    waiting: int
    def __init__(self, indexed: _Optional[int] = ..., reused: _Optional[int] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., taken_up: _Optional[int] = ..., warning: _Optional[str] = ..., waiting: _Optional[int] = ...) -> None: ...

class BinsRequest(_message.Message):
    __slots__ = ("action", "paths")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    action: str
    paths: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, action: _Optional[str] = ..., paths: _Optional[_Iterable[str]] = ...) -> None: ...

class BinsResponse(_message.Message):
    __slots__ = ("bins",)
    BINS_FIELD_NUMBER: _ClassVar[int]
    bins: _containers.RepeatedCompositeFieldContainer[Bin]
    def __init__(self, bins: _Optional[_Iterable[_Union[Bin, _Mapping]]] = ...) -> None: ...

class Bin(_message.Message):
    __slots__ = ("path", "mode", "offline", "files", "waiting", "failed", "problem", "cluster")
    PATH_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    path: str
    mode: str
    offline: bool
    files: int
    waiting: int
    failed: int
    problem: str
    cluster: str
    def __init__(self, path: _Optional[str] = ..., mode: _Optional[str] = ..., offline: _Optional[bool] = ..., files: _Optional[int] = ..., waiting: _Optional[int] = ..., failed: _Optional[int] = ..., problem: _Optional[str] = ..., cluster: _Optional[str] = ...) -> None: ...

class ForgetRequest(_message.Message):
    __slots__ = ("paths", "dry_run")
    PATHS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    paths: _containers.RepeatedScalarFieldContainer[str]
    dry_run: bool
    def __init__(self, paths: _Optional[_Iterable[str]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ForgetResponse(_message.Message):
    __slots__ = ("forgotten", "kept", "bins", "warnings")
    FORGOTTEN_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    BINS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    forgotten: int
    kept: _containers.RepeatedScalarFieldContainer[str]
    bins: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, forgotten: _Optional[int] = ..., kept: _Optional[_Iterable[str]] = ..., bins: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ChooseLibraryRequest(_message.Message):
    __slots__ = ("action", "folder")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    action: str
    folder: str
    def __init__(self, action: _Optional[str] = ..., folder: _Optional[str] = ...) -> None: ...

class Libraries(_message.Message):
    __slots__ = ("current", "known")
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    current: str
    known: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, current: _Optional[str] = ..., known: _Optional[_Iterable[str]] = ...) -> None: ...

class Coverage(_message.Message):
    __slots__ = ("searched", "waiting")
    SEARCHED_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    searched: int
    waiting: int
    def __init__(self, searched: _Optional[int] = ..., waiting: _Optional[int] = ...) -> None: ...

class ShotsRequest(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: str
    def __init__(self, path: _Optional[str] = ...) -> None: ...

class ShotsResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: ShotsResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[ShotsResult, _Mapping]] = ...) -> None: ...

class ShotsResult(_message.Message):
    __slots__ = ("rate", "frames", "start_timecode", "shots", "failed")
    RATE_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    rate: str
    frames: int
    start_timecode: str
    shots: _containers.RepeatedCompositeFieldContainer[Shot]
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    def __init__(self, rate: _Optional[str] = ..., frames: _Optional[int] = ..., start_timecode: _Optional[str] = ..., shots: _Optional[_Iterable[_Union[Shot, _Mapping]]] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ...) -> None: ...

class Shot(_message.Message):
    __slots__ = ("start_frame", "end_frame", "start_timecode", "end_timecode")
    START_FRAME_FIELD_NUMBER: _ClassVar[int]
    END_FRAME_FIELD_NUMBER: _ClassVar[int]
    START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    END_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    start_frame: int
    end_frame: int
    start_timecode: str
    end_timecode: str
    def __init__(self, start_frame: _Optional[int] = ..., end_frame: _Optional[int] = ..., start_timecode: _Optional[str] = ..., end_timecode: _Optional[str] = ...) -> None: ...

class SearchOptions(_message.Message):
    __slots__ = ("kind", "top", "all", "otio", "sheet", "preview", "length", "not_in", "exact", "flop", "region", "method")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    OTIO_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    NOT_IN_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    FLOP_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    kind: str
    top: int
    all: bool
    otio: bool
    sheet: SheetFormat
    preview: bool
    length: float
    not_in: _containers.RepeatedScalarFieldContainer[str]
    exact: bool
    flop: bool
    region: Region
    method: str
    def __init__(self, kind: _Optional[str] = ..., top: _Optional[int] = ..., all: _Optional[bool] = ..., otio: _Optional[bool] = ..., sheet: _Optional[_Union[SheetFormat, str]] = ..., preview: _Optional[bool] = ..., length: _Optional[float] = ..., not_in: _Optional[_Iterable[str]] = ..., exact: _Optional[bool] = ..., flop: _Optional[bool] = ..., region: _Optional[_Union[Region, _Mapping]] = ..., method: _Optional[str] = ...) -> None: ...

class Region(_message.Message):
    __slots__ = ("left", "top", "right", "bottom")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_FIELD_NUMBER: _ClassVar[int]
    left: float
    top: float
    right: float
    bottom: float
    def __init__(self, left: _Optional[float] = ..., top: _Optional[float] = ..., right: _Optional[float] = ..., bottom: _Optional[float] = ...) -> None: ...

class Reframing(_message.Message):
    __slots__ = ("zoom", "across", "down", "flopped")
    ZOOM_FIELD_NUMBER: _ClassVar[int]
    ACROSS_FIELD_NUMBER: _ClassVar[int]
    DOWN_FIELD_NUMBER: _ClassVar[int]
    FLOPPED_FIELD_NUMBER: _ClassVar[int]
    zoom: float
    across: float
    down: float
    flopped: bool
    def __init__(self, zoom: _Optional[float] = ..., across: _Optional[float] = ..., down: _Optional[float] = ..., flopped: _Optional[bool] = ...) -> None: ...

class Exports(_message.Message):
    __slots__ = ("otio", "sheet", "preview", "csv")
    OTIO_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    CSV_FIELD_NUMBER: _ClassVar[int]
    otio: bytes
    sheet: bytes
    preview: bytes
    csv: bytes
    def __init__(self, otio: _Optional[bytes] = ..., sheet: _Optional[bytes] = ..., preview: _Optional[bytes] = ..., csv: _Optional[bytes] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("path", "frame", "timecode", "offline", "media_id", "reframing", "image_range")
    PATH_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    MEDIA_ID_FIELD_NUMBER: _ClassVar[int]
    REFRAMING_FIELD_NUMBER: _ClassVar[int]
    IMAGE_RANGE_FIELD_NUMBER: _ClassVar[int]
    path: str
    frame: int
    timecode: str
    offline: bool
    media_id: str
    reframing: Reframing
    image_range: str
    def __init__(self, path: _Optional[str] = ..., frame: _Optional[int] = ..., timecode: _Optional[str] = ..., offline: _Optional[bool] = ..., media_id: _Optional[str] = ..., reframing: _Optional[_Union[Reframing, _Mapping]] = ..., image_range: _Optional[str] = ...) -> None: ...

class FindRequest(_message.Message):
    __slots__ = ("path", "at", "within", "options", "media_id", "into")
    PATH_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MEDIA_ID_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    path: str
    at: str
    within: _containers.RepeatedScalarFieldContainer[str]
    options: SearchOptions
    media_id: str
    into: bool
    def __init__(self, path: _Optional[str] = ..., at: _Optional[str] = ..., within: _Optional[_Iterable[str]] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ..., media_id: _Optional[str] = ..., into: _Optional[bool] = ...) -> None: ...

class FindResponse(_message.Message):
    __slots__ = ("progress", "result", "draft")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: FindResult
    draft: FindResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[FindResult, _Mapping]] = ..., draft: _Optional[_Union[FindResult, _Mapping]] = ...) -> None: ...

class FindResult(_message.Message):
    __slots__ = ("query", "matches", "note", "failed", "exports", "coverage", "none_good")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    NONE_GOOD_FIELD_NUMBER: _ClassVar[int]
    query: Position
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    note: str
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    exports: Exports
    coverage: Coverage
    none_good: bool
    def __init__(self, query: _Optional[_Union[Position, _Mapping]] = ..., matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., note: _Optional[str] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., none_good: _Optional[bool] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("path", "frame", "timecode", "offline", "kind", "score", "parts", "why", "media_id", "reframing", "takes")
    class PartsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    PATH_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    MEDIA_ID_FIELD_NUMBER: _ClassVar[int]
    REFRAMING_FIELD_NUMBER: _ClassVar[int]
    TAKES_FIELD_NUMBER: _ClassVar[int]
    path: str
    frame: int
    timecode: str
    offline: bool
    kind: str
    score: float
    parts: _containers.ScalarMap[str, float]
    why: str
    media_id: str
    reframing: Reframing
    takes: _containers.RepeatedCompositeFieldContainer[Match]
    def __init__(self, path: _Optional[str] = ..., frame: _Optional[int] = ..., timecode: _Optional[str] = ..., offline: _Optional[bool] = ..., kind: _Optional[str] = ..., score: _Optional[float] = ..., parts: _Optional[_Mapping[str, float]] = ..., why: _Optional[str] = ..., media_id: _Optional[str] = ..., reframing: _Optional[_Union[Reframing, _Mapping]] = ..., takes: _Optional[_Iterable[_Union[Match, _Mapping]]] = ...) -> None: ...

class PairsRequest(_message.Message):
    __slots__ = ("paths", "options")
    PATHS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    paths: _containers.RepeatedScalarFieldContainer[str]
    options: SearchOptions
    def __init__(self, paths: _Optional[_Iterable[str]] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ...) -> None: ...

class PairsResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: PairsResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[PairsResult, _Mapping]] = ...) -> None: ...

class PairsResult(_message.Message):
    __slots__ = ("pairs", "note", "failed", "exports", "coverage", "none_good")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    NONE_GOOD_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[Pair]
    note: str
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    exports: Exports
    coverage: Coverage
    none_good: bool
    def __init__(self, pairs: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., note: _Optional[str] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., none_good: _Optional[bool] = ...) -> None: ...

class Pair(_message.Message):
    __slots__ = ("a", "b", "kind", "score", "parts", "why", "takes", "into")
    class PartsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    TAKES_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    a: Position
    b: Position
    kind: str
    score: float
    parts: _containers.ScalarMap[str, float]
    why: str
    takes: _containers.RepeatedCompositeFieldContainer[Pair]
    into: bool
    def __init__(self, a: _Optional[_Union[Position, _Mapping]] = ..., b: _Optional[_Union[Position, _Mapping]] = ..., kind: _Optional[str] = ..., score: _Optional[float] = ..., parts: _Optional[_Mapping[str, float]] = ..., why: _Optional[str] = ..., takes: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., into: _Optional[bool] = ...) -> None: ...

class ChainRequest(_message.Message):
    __slots__ = ("within", "options", "shots", "path", "at")
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    within: _containers.RepeatedScalarFieldContainer[str]
    options: SearchOptions
    shots: int
    path: str
    at: str
    def __init__(self, within: _Optional[_Iterable[str]] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ..., shots: _Optional[int] = ..., path: _Optional[str] = ..., at: _Optional[str] = ...) -> None: ...

class MarkRequest(_message.Message):
    __slots__ = ("path", "rate", "within", "options", "alternatives")
    PATH_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    path: str
    rate: str
    within: _containers.RepeatedScalarFieldContainer[str]
    options: SearchOptions
    alternatives: bool
    def __init__(self, path: _Optional[str] = ..., rate: _Optional[str] = ..., within: _Optional[_Iterable[str]] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ..., alternatives: _Optional[bool] = ...) -> None: ...

class MarkResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: MarkResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[MarkResult, _Mapping]] = ...) -> None: ...

class MarkResult(_message.Message):
    __slots__ = ("markers", "skipped", "unmatched", "failed", "otio", "coverage", "note")
    MARKERS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    OTIO_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    markers: int
    skipped: _containers.RepeatedCompositeFieldContainer[Unmarked]
    unmatched: _containers.RepeatedCompositeFieldContainer[Unmarked]
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    otio: bytes
    coverage: Coverage
    note: str
    def __init__(self, markers: _Optional[int] = ..., skipped: _Optional[_Iterable[_Union[Unmarked, _Mapping]]] = ..., unmatched: _Optional[_Iterable[_Union[Unmarked, _Mapping]]] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., otio: _Optional[bytes] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., note: _Optional[str] = ...) -> None: ...

class Unmarked(_message.Message):
    __slots__ = ("clip", "reason")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    clip: str
    reason: str
    def __init__(self, clip: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class ConformRequest(_message.Message):
    __slots__ = ("path", "within", "method", "otio", "csv")
    PATH_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    OTIO_FIELD_NUMBER: _ClassVar[int]
    CSV_FIELD_NUMBER: _ClassVar[int]
    path: str
    within: _containers.RepeatedScalarFieldContainer[str]
    method: str
    otio: bool
    csv: bool
    def __init__(self, path: _Optional[str] = ..., within: _Optional[_Iterable[str]] = ..., method: _Optional[str] = ..., otio: _Optional[bool] = ..., csv: _Optional[bool] = ...) -> None: ...

class ConformResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: ConformResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[ConformResult, _Mapping]] = ...) -> None: ...

class ConformResult(_message.Message):
    __slots__ = ("reference", "events", "summary", "note", "failed", "exports", "coverage")
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    reference: Reference
    events: _containers.RepeatedCompositeFieldContainer[ConformEvent]
    summary: str
    note: str
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    exports: Exports
    coverage: Coverage
    def __init__(self, reference: _Optional[_Union[Reference, _Mapping]] = ..., events: _Optional[_Iterable[_Union[ConformEvent, _Mapping]]] = ..., summary: _Optional[str] = ..., note: _Optional[str] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ...) -> None: ...

class Reference(_message.Message):
    __slots__ = ("id", "path", "offline", "rate", "frames", "start_timecode", "method", "conformed")
    ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    CONFORMED_FIELD_NUMBER: _ClassVar[int]
    id: str
    path: str
    offline: bool
    rate: str
    frames: int
    start_timecode: str
    method: str
    conformed: str
    def __init__(self, id: _Optional[str] = ..., path: _Optional[str] = ..., offline: _Optional[bool] = ..., rate: _Optional[str] = ..., frames: _Optional[int] = ..., start_timecode: _Optional[str] = ..., method: _Optional[str] = ..., conformed: _Optional[str] = ...) -> None: ...

class ConformEvent(_message.Message):
    __slots__ = ("start_frame", "end_frame", "start_timecode", "end_timecode", "status", "source", "alternatives", "why", "pane", "track", "dissolve_frames")
    START_FRAME_FIELD_NUMBER: _ClassVar[int]
    END_FRAME_FIELD_NUMBER: _ClassVar[int]
    START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    END_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    PANE_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    DISSOLVE_FRAMES_FIELD_NUMBER: _ClassVar[int]
    start_frame: int
    end_frame: int
    start_timecode: str
    end_timecode: str
    status: str
    source: SourceSpan
    alternatives: _containers.RepeatedCompositeFieldContainer[SourceSpan]
    why: str
    pane: Region
    track: int
    dissolve_frames: int
    def __init__(self, start_frame: _Optional[int] = ..., end_frame: _Optional[int] = ..., start_timecode: _Optional[str] = ..., end_timecode: _Optional[str] = ..., status: _Optional[str] = ..., source: _Optional[_Union[SourceSpan, _Mapping]] = ..., alternatives: _Optional[_Iterable[_Union[SourceSpan, _Mapping]]] = ..., why: _Optional[str] = ..., pane: _Optional[_Union[Region, _Mapping]] = ..., track: _Optional[int] = ..., dissolve_frames: _Optional[int] = ...) -> None: ...

class SourceSpan(_message.Message):
    __slots__ = ("path", "offline", "media_id", "image_range", "source_start_frame", "source_end_frame", "source_start_timecode", "source_end_timecode", "source_rate", "speed", "flipped", "score", "window", "changes")
    PATH_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    MEDIA_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_RANGE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_START_FRAME_FIELD_NUMBER: _ClassVar[int]
    SOURCE_END_FRAME_FIELD_NUMBER: _ClassVar[int]
    SOURCE_START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_END_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_RATE_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    FLIPPED_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    path: str
    offline: bool
    media_id: str
    image_range: str
    source_start_frame: int
    source_end_frame: int
    source_start_timecode: str
    source_end_timecode: str
    source_rate: str
    speed: float
    flipped: bool
    score: float
    window: Region
    changes: str
    def __init__(self, path: _Optional[str] = ..., offline: _Optional[bool] = ..., media_id: _Optional[str] = ..., image_range: _Optional[str] = ..., source_start_frame: _Optional[int] = ..., source_end_frame: _Optional[int] = ..., source_start_timecode: _Optional[str] = ..., source_end_timecode: _Optional[str] = ..., source_rate: _Optional[str] = ..., speed: _Optional[float] = ..., flipped: _Optional[bool] = ..., score: _Optional[float] = ..., window: _Optional[_Union[Region, _Mapping]] = ..., changes: _Optional[str] = ...) -> None: ...

class ListReferencesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListReferencesResponse(_message.Message):
    __slots__ = ("references",)
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    references: _containers.RepeatedCompositeFieldContainer[Reference]
    def __init__(self, references: _Optional[_Iterable[_Union[Reference, _Mapping]]] = ...) -> None: ...

class OpenReferenceRequest(_message.Message):
    __slots__ = ("id", "otio", "csv")
    ID_FIELD_NUMBER: _ClassVar[int]
    OTIO_FIELD_NUMBER: _ClassVar[int]
    CSV_FIELD_NUMBER: _ClassVar[int]
    id: str
    otio: bool
    csv: bool
    def __init__(self, id: _Optional[str] = ..., otio: _Optional[bool] = ..., csv: _Optional[bool] = ...) -> None: ...

class UsesRequest(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: str
    def __init__(self, path: _Optional[str] = ...) -> None: ...

class UsesResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: UsesResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[UsesResult, _Mapping]] = ...) -> None: ...

class UsesResult(_message.Message):
    __slots__ = ("uses", "note", "failed")
    USES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    uses: _containers.RepeatedCompositeFieldContainer[Use]
    note: str
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    def __init__(self, uses: _Optional[_Iterable[_Union[Use, _Mapping]]] = ..., note: _Optional[str] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ...) -> None: ...

class Use(_message.Message):
    __slots__ = ("reference", "event")
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    reference: Reference
    event: ConformEvent
    def __init__(self, reference: _Optional[_Union[Reference, _Mapping]] = ..., event: _Optional[_Union[ConformEvent, _Mapping]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("netflix", "curves")
    NETFLIX_FIELD_NUMBER: _ClassVar[int]
    CURVES_FIELD_NUMBER: _ClassVar[int]
    netflix: str
    curves: SheetFormat
    def __init__(self, netflix: _Optional[str] = ..., curves: _Optional[_Union[SheetFormat, str]] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("rows", "note", "exports")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[EvaluatedRow]
    note: str
    exports: Exports
    def __init__(self, rows: _Optional[_Iterable[_Union[EvaluatedRow, _Mapping]]] = ..., note: _Optional[str] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ...) -> None: ...

class EvaluatedRow(_message.Message):
    __slots__ = ("task", "method", "validation_ap", "test_ap", "paper_validation_ap", "paper_test_ap", "weights")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    TASK_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_AP_FIELD_NUMBER: _ClassVar[int]
    TEST_AP_FIELD_NUMBER: _ClassVar[int]
    PAPER_VALIDATION_AP_FIELD_NUMBER: _ClassVar[int]
    PAPER_TEST_AP_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    task: str
    method: str
    validation_ap: float
    test_ap: float
    paper_validation_ap: _struct_pb2.Value
    paper_test_ap: _struct_pb2.Value
    weights: _containers.ScalarMap[str, float]
    def __init__(self, task: _Optional[str] = ..., method: _Optional[str] = ..., validation_ap: _Optional[float] = ..., test_ap: _Optional[float] = ..., paper_validation_ap: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., paper_test_ap: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., weights: _Optional[_Mapping[str, float]] = ...) -> None: ...

class TrainRequest(_message.Message):
    __slots__ = ("name", "source", "experiment", "encoder", "task", "classifiers", "aggregations", "epochs", "replace")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    EXPERIMENT_FIELD_NUMBER: _ClassVar[int]
    ENCODER_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIERS_FIELD_NUMBER: _ClassVar[int]
    AGGREGATIONS_FIELD_NUMBER: _ClassVar[int]
    EPOCHS_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    name: str
    source: str
    experiment: int
    encoder: str
    task: str
    classifiers: _containers.RepeatedScalarFieldContainer[str]
    aggregations: _containers.RepeatedScalarFieldContainer[str]
    epochs: int
    replace: bool
    def __init__(self, name: _Optional[str] = ..., source: _Optional[str] = ..., experiment: _Optional[int] = ..., encoder: _Optional[str] = ..., task: _Optional[str] = ..., classifiers: _Optional[_Iterable[str]] = ..., aggregations: _Optional[_Iterable[str]] = ..., epochs: _Optional[int] = ..., replace: _Optional[bool] = ...) -> None: ...

class TrainResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: TrainResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[TrainResult, _Mapping]] = ...) -> None: ...

class TrainResult(_message.Message):
    __slots__ = ("name", "path", "encoder", "chosen", "rows", "splits", "note")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    ENCODER_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SPLITS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    name: str
    path: str
    encoder: str
    chosen: str
    rows: _containers.RepeatedCompositeFieldContainer[TrainedRow]
    splits: _containers.RepeatedCompositeFieldContainer[TrainedSplit]
    note: str
    def __init__(self, name: _Optional[str] = ..., path: _Optional[str] = ..., encoder: _Optional[str] = ..., chosen: _Optional[str] = ..., rows: _Optional[_Iterable[_Union[TrainedRow, _Mapping]]] = ..., splits: _Optional[_Iterable[_Union[TrainedSplit, _Mapping]]] = ..., note: _Optional[str] = ...) -> None: ...

class TrainedRow(_message.Message):
    __slots__ = ("method", "validation_ap", "validation_deviation", "test_ap", "labelled_test_ap")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_AP_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_DEVIATION_FIELD_NUMBER: _ClassVar[int]
    TEST_AP_FIELD_NUMBER: _ClassVar[int]
    LABELLED_TEST_AP_FIELD_NUMBER: _ClassVar[int]
    method: str
    validation_ap: float
    validation_deviation: float
    test_ap: float
    labelled_test_ap: float
    def __init__(self, method: _Optional[str] = ..., validation_ap: _Optional[float] = ..., validation_deviation: _Optional[float] = ..., test_ap: _Optional[float] = ..., labelled_test_ap: _Optional[float] = ...) -> None: ...

class TrainedSplit(_message.Message):
    __slots__ = ("name", "pairs", "matches", "random_negatives")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    RANDOM_NEGATIVES_FIELD_NUMBER: _ClassVar[int]
    name: str
    pairs: int
    matches: int
    random_negatives: int
    def __init__(self, name: _Optional[str] = ..., pairs: _Optional[int] = ..., matches: _Optional[int] = ..., random_negatives: _Optional[int] = ...) -> None: ...

class ReviewTasteRequest(_message.Message):
    __slots__ = ("reset",)
    RESET_FIELD_NUMBER: _ClassVar[int]
    reset: bool
    def __init__(self, reset: _Optional[bool] = ...) -> None: ...

class Taste(_message.Message):
    __slots__ = ("in_use", "keeps", "rejects", "evidence", "needed_evidence", "summary")
    IN_USE_FIELD_NUMBER: _ClassVar[int]
    KEEPS_FIELD_NUMBER: _ClassVar[int]
    REJECTS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    NEEDED_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    in_use: bool
    keeps: int
    rejects: int
    evidence: float
    needed_evidence: float
    summary: str
    def __init__(self, in_use: _Optional[bool] = ..., keeps: _Optional[int] = ..., rejects: _Optional[int] = ..., evidence: _Optional[float] = ..., needed_evidence: _Optional[float] = ..., summary: _Optional[str] = ...) -> None: ...

class StatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StatusResponse(_message.Message):
    __slots__ = ("pid", "grpc_address", "http_address", "device", "precision", "media", "offline", "home", "version", "watched_folder", "shared_folder", "warnings", "library", "queued", "work", "seconds_left", "failures", "failed", "disk_bytes", "free_bytes", "taste", "references")
    PID_FIELD_NUMBER: _ClassVar[int]
    GRPC_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    HTTP_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    MEDIA_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    HOME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    WATCHED_FOLDER_FIELD_NUMBER: _ClassVar[int]
    SHARED_FOLDER_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    LIBRARY_FIELD_NUMBER: _ClassVar[int]
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    DISK_BYTES_FIELD_NUMBER: _ClassVar[int]
    FREE_BYTES_FIELD_NUMBER: _ClassVar[int]
    TASTE_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    pid: int
    grpc_address: str
    http_address: str
    device: str
    precision: str
    media: int
    offline: int
    home: str
    version: str
    watched_folder: str
    shared_folder: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    library: str
    queued: int
    work: _containers.RepeatedCompositeFieldContainer[Progress]
    seconds_left: float
    failures: int
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    disk_bytes: float
    free_bytes: float
    taste: Taste
    references: int
    def __init__(self, pid: _Optional[int] = ..., grpc_address: _Optional[str] = ..., http_address: _Optional[str] = ..., device: _Optional[str] = ..., precision: _Optional[str] = ..., media: _Optional[int] = ..., offline: _Optional[int] = ..., home: _Optional[str] = ..., version: _Optional[str] = ..., watched_folder: _Optional[str] = ..., shared_folder: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ..., library: _Optional[str] = ..., queued: _Optional[int] = ..., work: _Optional[_Iterable[_Union[Progress, _Mapping]]] = ..., seconds_left: _Optional[float] = ..., failures: _Optional[int] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., disk_bytes: _Optional[float] = ..., free_bytes: _Optional[float] = ..., taste: _Optional[_Union[Taste, _Mapping]] = ..., references: _Optional[int] = ...) -> None: ...

class ShareRequest(_message.Message):
    __slots__ = ("folder", "off")
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    OFF_FIELD_NUMBER: _ClassVar[int]
    folder: str
    off: bool
    def __init__(self, folder: _Optional[str] = ..., off: _Optional[bool] = ...) -> None: ...

class ShareResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: ShareResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[ShareResult, _Mapping]] = ...) -> None: ...

class ShareResult(_message.Message):
    __slots__ = ("folder", "published", "already_shared", "warnings")
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    ALREADY_SHARED_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    folder: str
    published: int
    already_shared: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, folder: _Optional[str] = ..., published: _Optional[int] = ..., already_shared: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class StopRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StopResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class HostTimeline(_message.Message):
    __slots__ = ("host", "rate", "start", "playhead", "video_tracks", "audio_tracks", "width", "height")
    HOST_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    PLAYHEAD_FIELD_NUMBER: _ClassVar[int]
    VIDEO_TRACKS_FIELD_NUMBER: _ClassVar[int]
    AUDIO_TRACKS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    host: Host
    rate: str
    start: str
    playhead: str
    video_tracks: _containers.RepeatedCompositeFieldContainer[HostTrack]
    audio_tracks: _containers.RepeatedCompositeFieldContainer[HostTrack]
    width: float
    height: float
    def __init__(self, host: _Optional[_Union[Host, str]] = ..., rate: _Optional[str] = ..., start: _Optional[str] = ..., playhead: _Optional[str] = ..., video_tracks: _Optional[_Iterable[_Union[HostTrack, _Mapping]]] = ..., audio_tracks: _Optional[_Iterable[_Union[HostTrack, _Mapping]]] = ..., width: _Optional[float] = ..., height: _Optional[float] = ...) -> None: ...

class HostTrack(_message.Message):
    __slots__ = ("disabled", "locked", "clips")
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    LOCKED_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    disabled: bool
    locked: bool
    clips: _containers.RepeatedCompositeFieldContainer[HostClip]
    def __init__(self, disabled: _Optional[bool] = ..., locked: _Optional[bool] = ..., clips: _Optional[_Iterable[_Union[HostClip, _Mapping]]] = ...) -> None: ...

class HostClip(_message.Message):
    __slots__ = ("id", "start", "end", "resolve", "premiere")
    ID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    RESOLVE_FIELD_NUMBER: _ClassVar[int]
    PREMIERE_FIELD_NUMBER: _ClassVar[int]
    id: str
    start: str
    end: str
    resolve: ResolveClip
    premiere: PremiereClip
    def __init__(self, id: _Optional[str] = ..., start: _Optional[str] = ..., end: _Optional[str] = ..., resolve: _Optional[_Union[ResolveClip, _Mapping]] = ..., premiere: _Optional[_Union[PremiereClip, _Mapping]] = ...) -> None: ...

class ResolveClip(_message.Message):
    __slots__ = ("name", "disabled", "left_offset", "source_start_frame", "source_end_frame", "speed_percentage", "properties", "clip_properties")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    LEFT_OFFSET_FIELD_NUMBER: _ClassVar[int]
    SOURCE_START_FRAME_FIELD_NUMBER: _ClassVar[int]
    SOURCE_END_FRAME_FIELD_NUMBER: _ClassVar[int]
    SPEED_PERCENTAGE_FIELD_NUMBER: _ClassVar[int]
    PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    CLIP_PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    name: str
    disabled: bool
    left_offset: float
    source_start_frame: float
    source_end_frame: float
    speed_percentage: float
    properties: _struct_pb2.Struct
    clip_properties: _struct_pb2.Struct
    def __init__(self, name: _Optional[str] = ..., disabled: _Optional[bool] = ..., left_offset: _Optional[float] = ..., source_start_frame: _Optional[float] = ..., source_end_frame: _Optional[float] = ..., speed_percentage: _Optional[float] = ..., properties: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., clip_properties: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class PremiereClip(_message.Message):
    __slots__ = ("name", "disabled", "adjustment_layer", "in_point", "out_point", "speed", "speed_reversed", "media_file_path", "proxy_path", "offline", "composite", "frame_rate", "effects")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    ADJUSTMENT_LAYER_FIELD_NUMBER: _ClassVar[int]
    IN_POINT_FIELD_NUMBER: _ClassVar[int]
    OUT_POINT_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    SPEED_REVERSED_FIELD_NUMBER: _ClassVar[int]
    MEDIA_FILE_PATH_FIELD_NUMBER: _ClassVar[int]
    PROXY_PATH_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATE_FIELD_NUMBER: _ClassVar[int]
    EFFECTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    disabled: bool
    adjustment_layer: bool
    in_point: str
    out_point: str
    speed: float
    speed_reversed: bool
    media_file_path: str
    proxy_path: str
    offline: bool
    composite: bool
    frame_rate: float
    effects: _containers.RepeatedCompositeFieldContainer[PremiereEffect]
    def __init__(self, name: _Optional[str] = ..., disabled: _Optional[bool] = ..., adjustment_layer: _Optional[bool] = ..., in_point: _Optional[str] = ..., out_point: _Optional[str] = ..., speed: _Optional[float] = ..., speed_reversed: _Optional[bool] = ..., media_file_path: _Optional[str] = ..., proxy_path: _Optional[str] = ..., offline: _Optional[bool] = ..., composite: _Optional[bool] = ..., frame_rate: _Optional[float] = ..., effects: _Optional[_Iterable[_Union[PremiereEffect, _Mapping]]] = ...) -> None: ...

class PremiereEffect(_message.Message):
    __slots__ = ("match_name", "values")
    MATCH_NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    match_name: str
    values: _struct_pb2.ListValue
    def __init__(self, match_name: _Optional[str] = ..., values: _Optional[_Union[_struct_pb2.ListValue, _Mapping]] = ...) -> None: ...

class ProjectItem(_message.Message):
    __slots__ = ("id", "name", "path", "proxy_path", "left_out", "on_timeline")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    PROXY_PATH_FIELD_NUMBER: _ClassVar[int]
    LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    ON_TIMELINE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    path: str
    proxy_path: str
    left_out: bool
    on_timeline: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., path: _Optional[str] = ..., proxy_path: _Optional[str] = ..., left_out: _Optional[bool] = ..., on_timeline: _Optional[bool] = ...) -> None: ...

class FindAtPlayheadRequest(_message.Message):
    __slots__ = ("timeline", "project", "whole_library", "options", "still", "still_failed", "for_page", "audition", "into", "within", "unused_only")
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    WHOLE_LIBRARY_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    STILL_FIELD_NUMBER: _ClassVar[int]
    STILL_FAILED_FIELD_NUMBER: _ClassVar[int]
    FOR_PAGE_FIELD_NUMBER: _ClassVar[int]
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    UNUSED_ONLY_FIELD_NUMBER: _ClassVar[int]
    timeline: HostTimeline
    project: _containers.RepeatedCompositeFieldContainer[ProjectItem]
    whole_library: bool
    options: SearchOptions
    still: str
    still_failed: bool
    for_page: bool
    audition: str
    into: bool
    within: _containers.RepeatedScalarFieldContainer[str]
    unused_only: bool
    def __init__(self, timeline: _Optional[_Union[HostTimeline, _Mapping]] = ..., project: _Optional[_Iterable[_Union[ProjectItem, _Mapping]]] = ..., whole_library: _Optional[bool] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ..., still: _Optional[str] = ..., still_failed: _Optional[bool] = ..., for_page: _Optional[bool] = ..., audition: _Optional[str] = ..., into: _Optional[bool] = ..., within: _Optional[_Iterable[str]] = ..., unused_only: _Optional[bool] = ...) -> None: ...

class FindAtPlayheadResponse(_message.Message):
    __slots__ = ("progress", "result", "draft")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: FindAtPlayheadResult
    draft: FindAtPlayheadResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[FindAtPlayheadResult, _Mapping]] = ..., draft: _Optional[_Union[FindAtPlayheadResult, _Mapping]] = ...) -> None: ...

class FindAtPlayheadResult(_message.Message):
    __slots__ = ("wanted_details", "wanted_still", "audition")
    WANTED_DETAILS_FIELD_NUMBER: _ClassVar[int]
    WANTED_STILL_FIELD_NUMBER: _ClassVar[int]
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    wanted_details: ClipIds
    wanted_still: StillOrder
    audition: Audition
    def __init__(self, wanted_details: _Optional[_Union[ClipIds, _Mapping]] = ..., wanted_still: _Optional[_Union[StillOrder, _Mapping]] = ..., audition: _Optional[_Union[Audition, _Mapping]] = ...) -> None: ...

class ClipIds(_message.Message):
    __slots__ = ("ids",)
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ids: _Optional[_Iterable[str]] = ...) -> None: ...

class StillOrder(_message.Message):
    __slots__ = ("at", "folder", "name")
    AT_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    at: str
    folder: str
    name: str
    def __init__(self, at: _Optional[str] = ..., folder: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class Audition(_message.Message):
    __slots__ = ("id", "label", "approximate", "query", "speed", "kind", "whole_library", "pairs", "items", "note", "unindexed", "length", "into", "within", "unused_only", "flop", "exact", "region")
    class ItemsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    APPROXIMATE_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    WHOLE_LIBRARY_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    UNINDEXED_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    UNUSED_ONLY_FIELD_NUMBER: _ClassVar[int]
    FLOP_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    id: str
    label: str
    approximate: bool
    query: Position
    speed: float
    kind: str
    whole_library: bool
    pairs: _containers.RepeatedCompositeFieldContainer[Pair]
    items: _containers.ScalarMap[str, str]
    note: str
    unindexed: int
    length: float
    into: bool
    within: _containers.RepeatedScalarFieldContainer[str]
    unused_only: bool
    flop: bool
    exact: bool
    region: Region
    def __init__(self, id: _Optional[str] = ..., label: _Optional[str] = ..., approximate: _Optional[bool] = ..., query: _Optional[_Union[Position, _Mapping]] = ..., speed: _Optional[float] = ..., kind: _Optional[str] = ..., whole_library: _Optional[bool] = ..., pairs: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., items: _Optional[_Mapping[str, str]] = ..., note: _Optional[str] = ..., unindexed: _Optional[int] = ..., length: _Optional[float] = ..., into: _Optional[bool] = ..., within: _Optional[_Iterable[str]] = ..., unused_only: _Optional[bool] = ..., flop: _Optional[bool] = ..., exact: _Optional[bool] = ..., region: _Optional[_Union[Region, _Mapping]] = ...) -> None: ...

class Cut(_message.Message):
    __slots__ = ("pair", "verdict", "nudge_a", "nudge_b", "timecode_a", "timecode_b")
    PAIR_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    NUDGE_A_FIELD_NUMBER: _ClassVar[int]
    NUDGE_B_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_A_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_B_FIELD_NUMBER: _ClassVar[int]
    pair: Pair
    verdict: str
    nudge_a: int
    nudge_b: int
    timecode_a: str
    timecode_b: str
    def __init__(self, pair: _Optional[_Union[Pair, _Mapping]] = ..., verdict: _Optional[str] = ..., nudge_a: _Optional[int] = ..., nudge_b: _Optional[int] = ..., timecode_a: _Optional[str] = ..., timecode_b: _Optional[str] = ...) -> None: ...

class Cuts(_message.Message):
    __slots__ = ("cuts",)
    CUTS_FIELD_NUMBER: _ClassVar[int]
    cuts: _containers.RepeatedCompositeFieldContainer[Cut]
    def __init__(self, cuts: _Optional[_Iterable[_Union[Cut, _Mapping]]] = ...) -> None: ...

class KeepRequest(_message.Message):
    __slots__ = ("audition", "cuts", "frame_rates", "timeline")
    class FrameRatesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    CUTS_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATES_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    audition: str
    cuts: _containers.RepeatedCompositeFieldContainer[Cut]
    frame_rates: _containers.ScalarMap[str, float]
    timeline: HostTimeline
    def __init__(self, audition: _Optional[str] = ..., cuts: _Optional[_Iterable[_Union[Cut, _Mapping]]] = ..., frame_rates: _Optional[_Mapping[str, float]] = ..., timeline: _Optional[_Union[HostTimeline, _Mapping]] = ...) -> None: ...

class Edits(_message.Message):
    __slots__ = ("markers", "placements", "summary")
    MARKERS_FIELD_NUMBER: _ClassVar[int]
    PLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    markers: _containers.RepeatedCompositeFieldContainer[_struct_pb2.Struct]
    placements: _containers.RepeatedCompositeFieldContainer[Placement]
    summary: str
    def __init__(self, markers: _Optional[_Iterable[_Union[_struct_pb2.Struct, _Mapping]]] = ..., placements: _Optional[_Iterable[_Union[Placement, _Mapping]]] = ..., summary: _Optional[str] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ("media_id", "source_frame", "source_in", "source_out", "record_in", "video_track", "audio_track")
    MEDIA_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FRAME_FIELD_NUMBER: _ClassVar[int]
    SOURCE_IN_FIELD_NUMBER: _ClassVar[int]
    SOURCE_OUT_FIELD_NUMBER: _ClassVar[int]
    RECORD_IN_FIELD_NUMBER: _ClassVar[int]
    VIDEO_TRACK_FIELD_NUMBER: _ClassVar[int]
    AUDIO_TRACK_FIELD_NUMBER: _ClassVar[int]
    media_id: str
    source_frame: str
    source_in: str
    source_out: str
    record_in: str
    video_track: int
    audio_track: int
    def __init__(self, media_id: _Optional[str] = ..., source_frame: _Optional[str] = ..., source_in: _Optional[str] = ..., source_out: _Optional[str] = ..., record_in: _Optional[str] = ..., video_track: _Optional[int] = ..., audio_track: _Optional[int] = ...) -> None: ...

class FindSourceRequest(_message.Message):
    __slots__ = ("timeline", "project", "for_page")
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    FOR_PAGE_FIELD_NUMBER: _ClassVar[int]
    timeline: HostTimeline
    project: _containers.RepeatedCompositeFieldContainer[ProjectItem]
    for_page: bool
    def __init__(self, timeline: _Optional[_Union[HostTimeline, _Mapping]] = ..., project: _Optional[_Iterable[_Union[ProjectItem, _Mapping]]] = ..., for_page: _Optional[bool] = ...) -> None: ...

class FindSourceResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: FindSourceResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[FindSourceResult, _Mapping]] = ...) -> None: ...

class FindSourceResult(_message.Message):
    __slots__ = ("wanted_details", "finding")
    WANTED_DETAILS_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    wanted_details: ClipIds
    finding: Finding
    def __init__(self, wanted_details: _Optional[_Union[ClipIds, _Mapping]] = ..., finding: _Optional[_Union[Finding, _Mapping]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("id", "summary", "excerpt", "sources")
    ID_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    EXCERPT_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    id: str
    summary: str
    excerpt: ConformResult
    sources: _containers.RepeatedCompositeFieldContainer[FoundSource]
    def __init__(self, id: _Optional[str] = ..., summary: _Optional[str] = ..., excerpt: _Optional[_Union[ConformResult, _Mapping]] = ..., sources: _Optional[_Iterable[_Union[FoundSource, _Mapping]]] = ...) -> None: ...

class FoundSource(_message.Message):
    __slots__ = ("track", "choice", "position", "item", "remark")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    CHOICE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    REMARK_FIELD_NUMBER: _ClassVar[int]
    track: int
    choice: int
    position: Position
    item: str
    remark: str
    def __init__(self, track: _Optional[int] = ..., choice: _Optional[int] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., item: _Optional[str] = ..., remark: _Optional[str] = ...) -> None: ...

class KeepSourceRequest(_message.Message):
    __slots__ = ("finding", "source", "frame_rate", "timeline")
    FINDING_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATE_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    finding: str
    source: FoundSource
    frame_rate: float
    timeline: HostTimeline
    def __init__(self, finding: _Optional[str] = ..., source: _Optional[_Union[FoundSource, _Mapping]] = ..., frame_rate: _Optional[float] = ..., timeline: _Optional[_Union[HostTimeline, _Mapping]] = ...) -> None: ...

class MarkClipsRequest(_message.Message):
    __slots__ = ("timeline", "project", "whole_library", "options", "for_page", "unused_only")
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    WHOLE_LIBRARY_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    FOR_PAGE_FIELD_NUMBER: _ClassVar[int]
    UNUSED_ONLY_FIELD_NUMBER: _ClassVar[int]
    timeline: HostTimeline
    project: _containers.RepeatedCompositeFieldContainer[ProjectItem]
    whole_library: bool
    options: SearchOptions
    for_page: bool
    unused_only: bool
    def __init__(self, timeline: _Optional[_Union[HostTimeline, _Mapping]] = ..., project: _Optional[_Iterable[_Union[ProjectItem, _Mapping]]] = ..., whole_library: _Optional[bool] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ..., for_page: _Optional[bool] = ..., unused_only: _Optional[bool] = ...) -> None: ...

class MarkClipsResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: Edits
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[Edits, _Mapping]] = ...) -> None: ...

class QueueIndexRequest(_message.Message):
    __slots__ = ("project", "audition", "paths")
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    project: _containers.RepeatedCompositeFieldContainer[ProjectItem]
    audition: str
    paths: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, project: _Optional[_Iterable[_Union[ProjectItem, _Mapping]]] = ..., audition: _Optional[str] = ..., paths: _Optional[_Iterable[str]] = ...) -> None: ...

class QueueIndexResponse(_message.Message):
    __slots__ = ("summary",)
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    summary: str
    def __init__(self, summary: _Optional[str] = ...) -> None: ...

class ListenRequest(_message.Message):
    __slots__ = ("audition", "outcome", "done")
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    audition: str
    outcome: str
    done: bool
    def __init__(self, audition: _Optional[str] = ..., outcome: _Optional[str] = ..., done: _Optional[bool] = ...) -> None: ...

class ListenResponse(_message.Message):
    __slots__ = ("cuts", "place", "items", "over", "source")
    class ItemsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CUTS_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    OVER_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    cuts: _containers.RepeatedCompositeFieldContainer[Cut]
    place: bool
    items: _containers.ScalarMap[str, str]
    over: bool
    source: FoundSource
    def __init__(self, cuts: _Optional[_Iterable[_Union[Cut, _Mapping]]] = ..., place: _Optional[bool] = ..., items: _Optional[_Mapping[str, str]] = ..., over: _Optional[bool] = ..., source: _Optional[_Union[FoundSource, _Mapping]] = ...) -> None: ...

class InviteRequest(_message.Message):
    __slots__ = ("reference",)
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    reference: str
    def __init__(self, reference: _Optional[str] = ...) -> None: ...

class InviteResponse(_message.Message):
    __slots__ = ("address", "page_is_open")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PAGE_IS_OPEN_FIELD_NUMBER: _ClassVar[int]
    address: str
    page_is_open: bool
    def __init__(self, address: _Optional[str] = ..., page_is_open: _Optional[bool] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ("revision", "from_page")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    FROM_PAGE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    from_page: bool
    def __init__(self, revision: _Optional[int] = ..., from_page: _Optional[bool] = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ("revision", "audition", "notice", "listening", "can_place", "work", "failed", "media", "kinds", "watched_folder", "libraries", "has_taste", "finding")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    LISTENING_FIELD_NUMBER: _ClassVar[int]
    CAN_PLACE_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    MEDIA_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    WATCHED_FOLDER_FIELD_NUMBER: _ClassVar[int]
    LIBRARIES_FIELD_NUMBER: _ClassVar[int]
    HAS_TASTE_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    revision: int
    audition: Audition
    notice: str
    listening: bool
    can_place: bool
    work: _containers.RepeatedCompositeFieldContainer[Progress]
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    media: int
    kinds: _containers.RepeatedScalarFieldContainer[str]
    watched_folder: str
    libraries: Libraries
    has_taste: bool
    finding: Finding
    def __init__(self, revision: _Optional[int] = ..., audition: _Optional[_Union[Audition, _Mapping]] = ..., notice: _Optional[str] = ..., listening: _Optional[bool] = ..., can_place: _Optional[bool] = ..., work: _Optional[_Iterable[_Union[Progress, _Mapping]]] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., media: _Optional[int] = ..., kinds: _Optional[_Iterable[str]] = ..., watched_folder: _Optional[str] = ..., libraries: _Optional[_Union[Libraries, _Mapping]] = ..., has_taste: _Optional[bool] = ..., finding: _Optional[_Union[Finding, _Mapping]] = ...) -> None: ...

class SendRequest(_message.Message):
    __slots__ = ("audition", "cuts", "place", "source")
    AUDITION_FIELD_NUMBER: _ClassVar[int]
    CUTS_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    audition: str
    cuts: _containers.RepeatedCompositeFieldContainer[Cut]
    place: bool
    source: FoundSource
    def __init__(self, audition: _Optional[str] = ..., cuts: _Optional[_Iterable[_Union[Cut, _Mapping]]] = ..., place: _Optional[bool] = ..., source: _Optional[_Union[FoundSource, _Mapping]] = ...) -> None: ...

class SendResponse(_message.Message):
    __slots__ = ("outcome", "done")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    outcome: str
    done: bool
    def __init__(self, outcome: _Optional[str] = ..., done: _Optional[bool] = ...) -> None: ...

class BrowseRequest(_message.Message):
    __slots__ = ("words", "offset")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    words: str
    offset: int
    def __init__(self, words: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class BrowseResponse(_message.Message):
    __slots__ = ("media", "total")
    MEDIA_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    media: _containers.RepeatedCompositeFieldContainer[MediaEntry]
    total: int
    def __init__(self, media: _Optional[_Iterable[_Union[MediaEntry, _Mapping]]] = ..., total: _Optional[int] = ...) -> None: ...

class MediaEntry(_message.Message):
    __slots__ = ("poster", "frames", "seconds")
    POSTER_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    poster: Position
    frames: int
    seconds: float
    def __init__(self, poster: _Optional[_Union[Position, _Mapping]] = ..., frames: _Optional[int] = ..., seconds: _Optional[float] = ...) -> None: ...

class RecallRequest(_message.Message):
    __slots__ = ("pairs",)
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[Pair]
    def __init__(self, pairs: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ...) -> None: ...

class SignRequest(_message.Message):
    __slots__ = ("media_ids",)
    MEDIA_IDS_FIELD_NUMBER: _ClassVar[int]
    media_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, media_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class SignResponse(_message.Message):
    __slots__ = ("keys",)
    class KeysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.ScalarMap[str, str]
    def __init__(self, keys: _Optional[_Mapping[str, str]] = ...) -> None: ...

class DrawRequest(_message.Message):
    __slots__ = ("picture", "a", "b", "speed", "into")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    picture: str
    a: Position
    b: Position
    speed: float
    into: bool
    def __init__(self, picture: _Optional[str] = ..., a: _Optional[_Union[Position, _Mapping]] = ..., b: _Optional[_Union[Position, _Mapping]] = ..., speed: _Optional[float] = ..., into: _Optional[bool] = ...) -> None: ...

class CompareRequest(_message.Message):
    __slots__ = ("reference", "track", "start_frame", "choice")
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    START_FRAME_FIELD_NUMBER: _ClassVar[int]
    CHOICE_FIELD_NUMBER: _ClassVar[int]
    reference: str
    track: int
    start_frame: int
    choice: int
    def __init__(self, reference: _Optional[str] = ..., track: _Optional[int] = ..., start_frame: _Optional[int] = ..., choice: _Optional[int] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("content", "frame_seconds", "timecodes", "source_timecodes")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    FRAME_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TIMECODES_FIELD_NUMBER: _ClassVar[int]
    SOURCE_TIMECODES_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    frame_seconds: float
    timecodes: _containers.RepeatedScalarFieldContainer[str]
    source_timecodes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, content: _Optional[bytes] = ..., frame_seconds: _Optional[float] = ..., timecodes: _Optional[_Iterable[str]] = ..., source_timecodes: _Optional[_Iterable[str]] = ...) -> None: ...

class DrawResponse(_message.Message):
    __slots__ = ("content", "content_type", "timecode", "cut_seconds", "frame_seconds")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    CONTENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    CUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FRAME_SECONDS_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    content_type: str
    timecode: str
    cut_seconds: float
    frame_seconds: float
    def __init__(self, content: _Optional[bytes] = ..., content_type: _Optional[str] = ..., timecode: _Optional[str] = ..., cut_seconds: _Optional[float] = ..., frame_seconds: _Optional[float] = ...) -> None: ...
