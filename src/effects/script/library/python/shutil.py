"""shutil."""

import os


def rmtree(path, *rest, **options):
    # It refuses a link and a file.
    if not native.test(path, "link") and not native.test(path, "itself a file"):
        native.remove(path, "tree")


def copyfile(src, dst, **options):
    native.copy(src, dst)
    return dst


def copy(src, dst, **options):
    return copyfile(src, native.destination(src, dst))


copy2 = copy


def ignore_patterns(*patterns):
    return lambda folder, names: [name for name in names for it in patterns if native.matches_pattern(name, it)]


def copytree(src, dst, symlinks=False, ignore=None, *rest, dirs_exist_ok=False, **options):
    if not dirs_exist_ok and os.path.exists(dst):
        return dst
    native.make_folder(dst if ignore else native.folder_of(dst))
    if ignore is None:
        native.copy(src, dst, "recursive")
        return dst
    names = os.listdir(src)
    for name in names - list(ignore(src, names)):
        inner = os.path.join(src, name)
        if native.is_known(inner) and os.path.isdir(inner):
            copytree(inner, os.path.join(dst, name), symlinks, ignore, dirs_exist_ok=True)
        else:
            native.copy(inner, os.path.join(dst, name), "recursive")
    return dst


def copyfileobj(fsrc, fdst, *rest):
    fdst.write(fsrc.read())


def move(src, dst, *rest, **options):
    target = native.destination(src, dst)
    native.rename(src, target)
    return target


def which(cmd, *rest, **options):
    return native.either(cmd, None)


def make_archive(base_name, format, *rest, **options):
    name = f"{base_name}." + {"gztar": "tar.gz", "bztar": "tar.bz2", "xztar": "tar.xz"}.get(format, format)
    native.write(name, "replace")
    return name


def unpack_archive(filename, extract_dir=".", format=None, **options):
    import tarfile, zipfile

    is_zip = format == "zip" or os.fspath(filename).endswith(".zip")
    (zipfile.ZipFile(filename) if is_zip else tarfile.open(filename)).extractall(extract_dir)
