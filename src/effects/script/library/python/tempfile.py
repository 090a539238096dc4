"""tempfile."""

import os


def gettempdir():
    usual = "C:\\Windows\\Temp" if os.name == "nt" else "/tmp"
    return os.getenv("TMPDIR") or os.getenv("TEMP") or os.getenv("TMP") or usual


def mktemp(suffix=None, prefix=None, dir=None):
    return os.path.join(gettempdir() if dir is None else dir, f"{prefix or 'tmp'}{native.noise()}{suffix or ''}")


def mkdtemp(suffix=None, prefix=None, dir=None):
    return native.make_temporary(mktemp(suffix, prefix, dir), "folder")


def mkstemp(suffix=None, prefix=None, dir=None, text=False):
    path = native.make_temporary(mktemp(suffix, prefix, dir), "file")
    return File(path, "w"), path


def NamedTemporaryFile(*rest, suffix=None, prefix=None, dir=None, **options):
    return mkstemp(suffix, prefix, dir)[0]


TemporaryFile = SpooledTemporaryFile = NamedTemporaryFile


class TemporaryDirectory:
    def __init__(self, suffix=None, prefix=None, dir=None, *rest, **options):
        self.name = mkdtemp(suffix, prefix, dir)

    def __enter__(self):
        return self.name

    def cleanup(self, *error):
        native.remove(self.name, "tree")

    __exit__ = cleanup
