"""Small MuJoCo frames. Gymnasium's own renderer draws shadows and reflections, which take many times as long."""

import copy
from typing import Any

import mujoco
import numpy as np

_MOST_SHAPES = 1000
_NO_BACK_END = (
    "Camera could not start OpenGL for MuJoCo. Without a display, install EGL (Debian: apt install libegl1 "
    "libgl1-mesa-dri) and set MUJOCO_GL=egl, or install OSMesa (apt install libosmesa6) and set MUJOCO_GL=osmesa, "
    "before Python starts."
)


class MujocoView:
    def __init__(self, task: Any, size: int) -> None:
        self.task, self.size = task, size
        plain = copy.copy(task.model)  # The user's videos keep their quality.
        plain.vis.quality.offsamples = plain.vis.quality.shadowsize = 0
        plain.vis.quality.numslices, plain.vis.quality.numstacks, plain.vis.quality.numquads = 8, 4, 1
        plain.vis.global_.offwidth = plain.vis.global_.offheight = size
        try:
            self._gl = mujoco.GLContext(size, size)
            self._gl.make_current()
            self._context = mujoco.MjrContext(plain, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:  # Each back end fails in its own way.
            raise RuntimeError(_NO_BACK_END) from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene, self._options = mujoco.MjvScene(plain, _MOST_SHAPES), mujoco.MjvOption()
        for effect in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._scene.flags[effect] = False
        self._camera = self._aim()

    def _aim(self) -> Any:
        """The camera that the user named, else the model's tracking one, else the task's default view."""
        camera, renderer = mujoco.MjvCamera(), self.task.mujoco_renderer
        mujoco.mjv_defaultFreeCamera(self.task.model, camera)
        tracking = mujoco.mj_name2id(self.task.model, mujoco.mjtObj.mjOBJ_CAMERA, "track")
        if (fixed := renderer.camera_id if renderer.camera_id >= 0 else tracking) >= 0:
            camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, fixed
        else:
            for name, value in (renderer.default_cam_config or {}).items():
                setattr(camera, name, value)
        return camera

    def capture(self) -> np.ndarray:
        """Shaped (height, width, 3)."""
        self._gl.make_current()  # Another environment may have drawn or closed since.
        everything, scene = mujoco.mjtCatBit.mjCAT_ALL, self._scene
        mujoco.mjv_updateScene(self.task.model, self.task.data, self._options, None, self._camera, everything, scene)
        picture, window = np.empty((self.size, self.size, 3), np.uint8), mujoco.MjrRect(0, 0, self.size, self.size)
        mujoco.mjr_render(window, scene, self._context)
        mujoco.mjr_readPixels(picture, None, window, self._context)
        return picture[::-1]

    def close(self) -> None:
        if vars(self).get("_context") is not None:
            self._gl.make_current()  # Or the textures of whichever context is current would be deleted.
            self._context.free()
            self._gl.free()
            self._context = None

    def __del__(self) -> None:
        self.close()
