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
SHEET_FORMAT_UNSPECIFIED: SheetFormat
SHEET_FORMAT_JPEG: SheetFormat
SHEET_FORMAT_PNG: SheetFormat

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
    __slots__ = ("paths",)
    PATHS_FIELD_NUMBER: _ClassVar[int]
    paths: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, paths: _Optional[_Iterable[str]] = ...) -> None: ...

class IndexResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: IndexResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[IndexResult, _Mapping]] = ...) -> None: ...

class IndexResult(_message.Message):
    __slots__ = ("indexed", "reused", "failed")
    INDEXED_FIELD_NUMBER: _ClassVar[int]
    REUSED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    indexed: int
    reused: int
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    def __init__(self, indexed: _Optional[int] = ..., reused: _Optional[int] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ...) -> None: ...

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
    __slots__ = ("kind", "top", "all", "otio", "sheet")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    OTIO_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    kind: str
    top: int
    all: bool
    otio: bool
    sheet: SheetFormat
    def __init__(self, kind: _Optional[str] = ..., top: _Optional[int] = ..., all: _Optional[bool] = ..., otio: _Optional[bool] = ..., sheet: _Optional[_Union[SheetFormat, str]] = ...) -> None: ...

class Exports(_message.Message):
    __slots__ = ("otio", "sheet")
    OTIO_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    otio: bytes
    sheet: bytes
    def __init__(self, otio: _Optional[bytes] = ..., sheet: _Optional[bytes] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("path", "frame", "timecode", "offline")
    PATH_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    path: str
    frame: int
    timecode: str
    offline: bool
    def __init__(self, path: _Optional[str] = ..., frame: _Optional[int] = ..., timecode: _Optional[str] = ..., offline: _Optional[bool] = ...) -> None: ...

class FindRequest(_message.Message):
    __slots__ = ("path", "at", "within", "options")
    PATH_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    path: str
    at: str
    within: _containers.RepeatedScalarFieldContainer[str]
    options: SearchOptions
    def __init__(self, path: _Optional[str] = ..., at: _Optional[str] = ..., within: _Optional[_Iterable[str]] = ..., options: _Optional[_Union[SearchOptions, _Mapping]] = ...) -> None: ...

class FindResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    result: FindResult
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[FindResult, _Mapping]] = ...) -> None: ...

class FindResult(_message.Message):
    __slots__ = ("query", "matches", "note", "failed", "exports")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    query: Position
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    note: str
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    exports: Exports
    def __init__(self, query: _Optional[_Union[Position, _Mapping]] = ..., matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., note: _Optional[str] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("path", "frame", "timecode", "offline", "kind", "score", "parts", "why")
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
    path: str
    frame: int
    timecode: str
    offline: bool
    kind: str
    score: float
    parts: _containers.ScalarMap[str, float]
    why: str
    def __init__(self, path: _Optional[str] = ..., frame: _Optional[int] = ..., timecode: _Optional[str] = ..., offline: _Optional[bool] = ..., kind: _Optional[str] = ..., score: _Optional[float] = ..., parts: _Optional[_Mapping[str, float]] = ..., why: _Optional[str] = ...) -> None: ...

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
    __slots__ = ("pairs", "note", "failed", "exports")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[Pair]
    note: str
    failed: _containers.RepeatedCompositeFieldContainer[Failure]
    exports: Exports
    def __init__(self, pairs: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., note: _Optional[str] = ..., failed: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ...) -> None: ...

class Pair(_message.Message):
    __slots__ = ("a", "b", "kind", "score", "parts", "why")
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
    a: Position
    b: Position
    kind: str
    score: float
    parts: _containers.ScalarMap[str, float]
    why: str
    def __init__(self, a: _Optional[_Union[Position, _Mapping]] = ..., b: _Optional[_Union[Position, _Mapping]] = ..., kind: _Optional[str] = ..., score: _Optional[float] = ..., parts: _Optional[_Mapping[str, float]] = ..., why: _Optional[str] = ...) -> None: ...

class StatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StatusResponse(_message.Message):
    __slots__ = ("pid", "grpc_address", "http_address", "device", "precision", "media", "offline", "home", "version")
    PID_FIELD_NUMBER: _ClassVar[int]
    GRPC_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    HTTP_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    MEDIA_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    HOME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    pid: int
    grpc_address: str
    http_address: str
    device: str
    precision: str
    media: int
    offline: int
    home: str
    version: str
    def __init__(self, pid: _Optional[int] = ..., grpc_address: _Optional[str] = ..., http_address: _Optional[str] = ..., device: _Optional[str] = ..., precision: _Optional[str] = ..., media: _Optional[int] = ..., offline: _Optional[int] = ..., home: _Optional[str] = ..., version: _Optional[str] = ...) -> None: ...

class StopRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StopResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
