"""A made-up raw photograph."""

import numpy as np
import tifffile


def write_raw(path: str) -> None:
    y, x = np.mgrid[:1000, :1500]
    colour = y % 2 + x % 2
    light = (1 + np.sin(x / (40 + 9 * colour)) * np.cos(y / (70 - 11 * colour))) * (x + 200) / 3500
    noise = np.random.default_rng(1).integers(0, 200, light.shape)
    identity = [1, 1, 0, 1, 0, 1, 0, 1] * 2 + [1, 1]
    tags = [
        (271, "s", 0, "Heddle"),  # Make
        (272, "s", 0, "Test"),  # Model
        (33421, "H", 2, (2, 2)),  # CFARepeatPatternDim
        (33422, "B", 4, (0, 1, 1, 2)),  # CFAPattern
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50708, "s", 0, "Heddle Test"),  # UniqueCameraModel
        (50721, "2i", 9, identity),  # ColorMatrix1
        (50728, "2I", 3, (1, 1, 1, 1, 1, 1)),  # AsShotNeutral
        (50778, "H", 1, 21),  # CalibrationIlluminant1: D65
    ]
    pixels = (60000 * light + noise).astype(np.uint16)
    tifffile.imwrite(path, pixels, photometric="cfa", extratags=tags, metadata=None)
