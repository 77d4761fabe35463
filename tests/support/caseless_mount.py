"""Run as `caseless_mount.py FOLDER MOUNT`: shows a folder through FUSE as FAT's FUSE drivers would.

Case is ignored, each spelling of a name has its own inode number, and times are even seconds.
"""

import os
import sys

from fusepy import FUSE, Operations


class Caseless(Operations):
    def __init__(self, root):
        self.root = root

    def stored(self, path):
        found = self.root
        for part in filter(None, path.split("/")):
            spellings = (name for name in os.listdir(found) if name.lower() == part.lower())
            found = os.path.join(found, next(spellings, part))
        return found

    def getattr(self, path, fh=None):
        status = os.lstat(self.stored(path))
        time = status.st_mtime // 2 * 2
        return {"st_mode": status.st_mode, "st_nlink": 1, "st_size": status.st_size,
                "st_mtime": time, "st_ctime": time}

    def readdir(self, path, fh):
        return os.listdir(self.stored(path))

    def mkdir(self, path, mode):
        os.mkdir(self.stored(path), mode)

    def unlink(self, path):
        os.unlink(self.stored(path))

    def rename(self, old, new):
        os.rename(self.stored(old), self.stored(new))

    def truncate(self, path, length, fh=None):
        os.truncate(self.stored(path), length)

    def create(self, path, mode):
        return os.open(self.stored(path), os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)

    def open(self, path, flags):
        return os.open(self.stored(path), flags)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)


if __name__ == "__main__":
    FUSE(Caseless(sys.argv[1]), sys.argv[2], foreground=True, nothreads=True, attr_timeout=0,
         entry_timeout=0)
