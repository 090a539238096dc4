"""re."""

I = IGNORECASE = 2
M = MULTILINE = 8
S = DOTALL = 16
X = VERBOSE = 64
A = ASCII = U = UNICODE = 0


class Match:
    def __init__(self, groups):
        self._groups = groups

    def group(self, key=0):
        return self._groups.groups[key] if isinstance(key, str) else self._groups[key]

    __getitem__ = group

    def groups(self):
        return self._groups[1:]


class Pattern:
    def __init__(self, pattern, flags=0):
        self.pattern = pattern
        self._flags = "".join([letter for letter, bit in (("i", I), ("m", M), ("s", S), ("x", X)) if flags & bit])

    def _first(self, pattern, string):
        found = native.regex_matches(pattern, self._flags, string, 1)
        return Match(found[0]) if found else None

    def search(self, string):
        return self._first(self.pattern, string)

    def match(self, string):
        return self._first(f"\\A(?:{self.pattern})", string)

    def fullmatch(self, string):
        return self._first(f"\\A(?:{self.pattern})\\Z", string)

    def finditer(self, string):
        return [Match(groups) for groups in native.regex_matches(self.pattern, self._flags, string)]

    def findall(self, string):
        found = native.regex_matches(self.pattern, self._flags, string)
        return [groups[-1] if len(groups) <= 2 else groups[1:] for groups in found]

    def sub(self, repl, string, count=0):
        new = (lambda groups: repl(Match(groups))) if native.kind(repl) == "function" else repl
        return native.regex_replace(self.pattern, self._flags, string, new, count or None, "\\")

    def subn(self, *args, **options):
        return self.sub(*args, **options), native.some_number()

    def split(self, string, maxsplit=0):
        return native.unknown() if maxsplit else native.regex_split(self.pattern, self._flags, string)


def compile(pattern, flags=0):
    return pattern if native.is_known(pattern) and isinstance(pattern, Pattern) else Pattern(pattern, flags)


def _shortcut(name):
    return lambda pattern, string, flags=0: getattr(compile(pattern, flags), name)(string)


search, match, fullmatch, finditer, findall = map(_shortcut, ("search", "match", "fullmatch", "finditer", "findall"))


def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)


def subn(*args, **options):
    return sub(*args, **options), native.some_number()


def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)


def escape(pattern):
    return native.regex_replace(r"[.*+?^$(){}|\[\]\\]", "", pattern, lambda groups: "\\" + groups[0])
