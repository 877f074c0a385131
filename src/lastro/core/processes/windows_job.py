"""A Windows Job object, which groups a process with all its descendants, even those whose parent has ended.

The structures are those of `winnt.h`. Only the fields that are used have their own names.
"""

import ctypes
import functools
import sys
from ctypes import c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

MEMBERS_MAX = 4_096
_BASIC_PROCESS_ID_LIST, _EXTENDED_LIMIT_INFORMATION = 3, 9
_LIMIT_BREAKAWAY_OK, _LIMIT_KILL_ON_JOB_CLOSE = 0x800, 0x2000
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA = 0x1, 0x100


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", c_int64 * 2),
        ("LimitFlags", c_uint32),
        ("working_set_limits", c_size_t * 2),
        ("active_process_limit", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("BasicLimitInformation", _BasicLimits), ("io_counters", c_uint64 * 6), ("memory", c_size_t * 4))


class _ProcessIds(ctypes.Structure):
    _fields_ = (
        ("NumberOfAssignedProcesses", c_uint32),
        ("NumberOfProcessIdsInList", c_uint32),
        ("ProcessIdList", c_size_t * MEMBERS_MAX),
    )


class WindowsJob:
    """A job with one process in it at first. Windows ends its members when it is closed, or when this process dies.

    A daemon can still leave, by starting with `CREATE_BREAKAWAY_FROM_JOB`. If Windows refuses the process, the job
    stays empty.
    """

    def __init__(self, pid: int) -> None:
        api = _kernel32()
        self._handle = api.CreateJobObjectW(None, None)
        limits = _ExtendedLimits()
        limits.BasicLimitInformation.LimitFlags = _LIMIT_KILL_ON_JOB_CLOSE | _LIMIT_BREAKAWAY_OK
        api.SetInformationJobObject(
            self._handle, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        if process := api.OpenProcess(_PROCESS_TERMINATE | _PROCESS_SET_QUOTA, False, pid):
            api.AssignProcessToJobObject(self._handle, process)
            api.CloseHandle(process)

    def member_ids(self) -> list[int]:
        ids = _ProcessIds()
        if self._handle:  # Without a handle, Windows would describe the job that this process is in.
            _kernel32().QueryInformationJobObject(
                self._handle, _BASIC_PROCESS_ID_LIST, ctypes.byref(ids), ctypes.sizeof(ids), None
            )
        return list(ids.ProcessIdList[: ids.NumberOfProcessIdsInList])

    def close(self) -> None:
        if self._handle:
            _kernel32().CloseHandle(self._handle)
            self._handle = None


@functools.cache
def _kernel32() -> Any:
    if sys.platform == "win32":
        api = ctypes.WinDLL("kernel32")
        api.CreateJobObjectW.restype = api.OpenProcess.restype = c_void_p
        api.SetInformationJobObject.argtypes = (c_void_p, c_int, c_void_p, c_uint32)
        api.QueryInformationJobObject.argtypes = (c_void_p, c_int, c_void_p, c_uint32, c_void_p)
        api.AssignProcessToJobObject.argtypes = (c_void_p, c_void_p)
        api.CloseHandle.argtypes = (c_void_p,)
        return api
    raise OSError("Job objects exist only on Windows")
