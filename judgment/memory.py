"""Reusing freed memory, in a process that does nothing but run a model."""

import ctypes
import os
import platform

# The numbers of mallopt(3).
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_MIB = 2**20


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, so the next faults in page by page.

    This lasts for the whole process, so the commands call it and the Python API does not.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch then asks for huge pages
    mallopt = ctypes.CDLL(None).mallopt
    # Before 2.35, glibc refuses more than 32 MiB.
    mallopt(_MMAP_THRESHOLD, 128 * _MIB) or mallopt(_MMAP_THRESHOLD, 32 * _MIB)
    mallopt(_TRIM_THRESHOLD, 1024 * _MIB)
    mallopt(_TOP_PAD, 64 * _MIB)  # the size of a thread's heap, which is then kept
