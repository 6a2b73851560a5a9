"""What the Match Cutting paper runs on a film for its h3 and h4, with random weights, which take the same time."""

from pathlib import Path

import av
import cv2
import numpy as np
import scenedetect
import torch
from torchvision.models import mobilenet_v3_small
from torchvision.models.detection import maskrcnn_resnet50_fpn

_FLOW_SIZE = (640, 360)
_FLOW_STEP = 4
# Random weights can claim a hundred objects, and drawing their masks would flatter Segue.
_MOST_DETECTIONS = 5


class Recipe:
    def __init__(self) -> None:
        self._mobilenet = mobilenet_v3_small().eval()
        self._mask_rcnn = maskrcnn_resnet50_fpn(weights_backbone=None, box_detections_per_img=_MOST_DETECTIONS).eval()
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
                    picture = torch.from_numpy(frame.to_ndarray(format="rgb24")).permute(2, 0, 1) / 255
                    self._mobilenet(torch.nn.functional.interpolate(picture[None], (224, 224)))
                    self._mask_rcnn([picture])
                if number in starts:
                    previous = None
                if number % _FLOW_STEP == 0:
                    grey = frame.reformat(*_FLOW_SIZE, "gray").to_ndarray()
                    if previous is not None:
                        field = np.empty((*grey.shape, 2), np.float32)
                        cv2.calcOpticalFlowFarneback(previous, grey, field, 0.5, 3, 15, 3, 5, 1.2, 0)
                    previous = grey
