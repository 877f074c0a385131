"""Decomposes matrices into the translations, rotations and scales that glTF can animate."""

import numpy as np
from scipy.spatial.transform import Rotation

SHEAR_MAX = 1e-4
Pose = dict[str, np.ndarray]
"""A value for each frame, by glTF's name for the property."""


def poses_of(matrices: np.ndarray) -> list[Pose]:
    """One pose, or if a matrix shears or flattens, an outer and an inner one whose product is exact."""
    linear, translations = matrices[:, :3, :3].astype(float), matrices[:, :3, 3]
    scales = np.linalg.norm(linear, axis=1)
    axes = linear / np.where(scales > 0, scales, 1)[:, None]
    if np.abs(axes.mT @ axes - np.eye(3)).max() <= SHEAR_MAX:
        return [_pose(translations, axes, scales)]
    outer, scales, inner = np.linalg.svd(linear)
    return [_pose(translations, outer, scales), _pose(np.zeros_like(scales), inner, np.ones_like(scales))]


def _pose(translations: np.ndarray, axes: np.ndarray, scales: np.ndarray) -> Pose:
    # A mirror image is a rotation with a negative scale.
    signs = np.ones_like(scales)
    signs[:, 0] = np.sign(np.linalg.det(axes))
    rotations = Rotation.from_matrix(axes * signs[:, None]).as_quat(canonical=True)
    pose = {"translation": translations, "rotation": rotations, "scale": scales * signs}
    return {name: values.astype(np.float32) for name, values in pose.items()}
