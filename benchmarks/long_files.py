"""Peak memory in indexing a short file and a long one: python -m benchmarks.long_files [--minutes 10 180]

Each is one minute of 24 fps picture and stereo sound, repeated: a shot that moves, and then a still one. Every frame
gets its rows either way. Movement brings more moments, and costs five times as much to analyse. The picture is small,
since its size bears on the memory that any length takes and not on growth. The status is 1 if the long file
takes over a tenth more.
"""

import argparse
import contextlib
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import psutil

from benchmarks.harness import run_segue, scratch_home, seconds_for
from segue.analysis.checkpoints import backbone_file
from segue.cli.client import connect
from segue.home import Home

_PICTURE = (
    "testsrc=s=160x90:r=24:d={moving},vflip[a];testsrc2=s=160x90:r=24:d=1,trim=end_frame=1,loop=1440:1[b];"
    "[a][b]concat=n=2,trim=end_frame=1440,setpts=N/24/TB[out0];"
)
_SOUND = "sine=d=59.9:r=16000:b=2,aformat=channel_layouts=stereo[out1]"
_MOST_GROWTH = 1.1
_LOOK_SECONDS = 0.2


def make_minute(path: Path, moving_seconds: int) -> None:
    graph = _PICTURE.format(moving=moving_seconds) + _SOUND
    with av.open(graph, format="lavfi") as source, av.open(str(path), "w") as output:
        picture = output.add_stream("libx264", 24, {"preset": "veryfast", "bf": "0"}, width=160, height=90)
        sound = output.add_stream("aac", 16_000, layout="stereo")
        for frame in source.decode():
            if isinstance(frame, av.VideoFrame):
                frame.pict_type = av.video.frame.PictureType.NONE
                output.mux(picture.encode(frame))
            elif isinstance(frame, av.AudioFrame):
                output.mux(sound.encode(frame))
        output.mux([*picture.encode(), *sound.encode()])


def repeat(minute: Path, minutes: int, path: Path) -> None:
    with av.open(str(path), "w") as output:
        with av.open(str(minute)) as source:
            streams = [output.add_stream_from_template(stream) for stream in source.streams]
        for done in range(minutes):
            with av.open(str(minute)) as source:
                for packet in source.demux():
                    if packet.pts is not None and packet.time_base:
                        packet.pts = packet.dts = packet.pts + int(60 * done / packet.time_base)
                        packet.stream = streams[packet.stream_index]
                        output.mux(packet)


def measure(home: Home, film: Path) -> tuple[float, int, int]:
    """The seconds that it takes, and the most that the largest worker and the daemon each hold."""
    backbone_file(home.models)
    connect(home)
    endpoint = home.endpoint()
    assert endpoint
    daemon, worker_peak, daemon_peak = psutil.Process(endpoint.pid), 0, 0
    with ThreadPoolExecutor(1) as thread:
        timing = thread.submit(seconds_for, run_segue, home, "index", film)
        while not timing.done():
            time.sleep(_LOOK_SECONDS)
            daemon_peak = max(daemon_peak, daemon.memory_info().rss)
            for process in daemon.children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):
                    worker_peak = max(worker_peak, process.memory_info().rss)
    return timing.result(), worker_peak, daemon_peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, nargs=2, default=(10, 180), help="the two files' lengths")
    parser.add_argument("--moving", type=int, default=3, help="the seconds of each minute that move, from 1 to 60")
    options, peaks = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        make_minute(minute := Path(folder, "minute.mov"), options.moving)
        for minutes in options.minutes:
            repeat(minute, minutes, film := Path(folder, "film.mov"))
            with scratch_home() as home:
                seconds, worker, daemon = measure(home, film)
            peaks.append(worker + daemon)
            print(
                f"{minutes:4} minutes in {seconds:4.0f} s: worker {worker / 1e6:.0f} MB, daemon {daemon / 1e6:.0f} MB"
            )
    print(f"Together, the long file takes {peaks[1] / peaks[0]:.2f} times the memory of the short one.")
    sys.exit(peaks[1] > _MOST_GROWTH * peaks[0])


if __name__ == "__main__":
    main()
