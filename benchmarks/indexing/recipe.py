"""What the Match Cutting paper runs on a film for its h3 and h4, with random weights, which take the same time."""

from pathlib import Path

import av
import scenedetect
import torch

from segue.analysis.paper import mask_rcnn
from segue.analysis.paper.catalogue import MASK_SIZE
from segue.analysis.paper.encoders import DESIGNS
from segue.analysis.paper.flow import MEASURED_SIZE, farneback
from segue.analysis.paper.sampling import FLOW_STEP

# Random weights can claim a hundred objects, and drawing their masks would flatter Segue.
_MOST_DETECTIONS = 5


class Recipe:
    def __init__(self) -> None:
        detector = mask_rcnn.architecture()
        detector.roi_heads.detections_per_img = _MOST_DETECTIONS
        self._mobilenet, self._find_people = DESIGNS["mobilenet"].build().eval(), mask_rcnn.MaskRcnn(detector, "cpu")
        self.shot_count = 0

    @torch.inference_mode()
    def run(self, film: Path) -> None:
        scenes = scenedetect.detect(str(film), scenedetect.ContentDetector(), start_in_scene=True)
        self.shot_count = len(scenes)
        starts = {start.frame_num for start, _ in scenes}
        centres = {(start.frame_num + end.frame_num) // 2 for start, end in scenes}
        previous = None
        with av.open(str(film)) as container:
            container.streams.video[0].thread_type = "AUTO"
            for number, frame in enumerate(container.decode(video=0)):
                if number in centres:
                    picture = frame.to_ndarray(format="rgb24").view("uint8")
                    self._mobilenet(DESIGNS["mobilenet"].prepare([picture]))
                    self._find_people(picture, MASK_SIZE)
                if number in starts:
                    previous = None
                if number % FLOW_STEP == 0:
                    small = frame.reformat(*MEASURED_SIZE, "rgb24").to_ndarray().view("uint8")
                    if previous is not None:
                        farneback(previous, small)
                    previous = small
