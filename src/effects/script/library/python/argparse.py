"""argparse, and the namespace that it fills."""

import sys

REMAINDER = "..."


class Namespace:
    def __init__(self, **values):
        native.assign(self, values)


class BooleanOptionalAction:
    pass


class _Argument:
    def __init__(self, names, action=None, nargs=None, const=None, default=None, type=None, dest=None, **options):
        self.names, self.action, self.nargs, self.type = names, action, nargs, type
        self.is_option = names[0].startswith("-")
        long = [name for name in names if name.startswith("--")] or names
        self.dest = dest or (long[0].lstrip("-").replace("-", "_") if self.is_option else names[0])
        self.const = {"store_true": True, "store_false": False}.get(action, const)
        if action in ("store_true", "store_false") and default is None:
            default = not self.const
        self.default = self.converted(default) if isinstance(default, str) else default
        self.is_list = nargs not in (None, "?")
        self.is_flag = action in ("store_true", "store_false", "store_const", "count", BooleanOptionalAction)
        self.is_required = options.get("required") or not self.is_option and nargs not in ("?", "*", REMAINDER)

    def converted(self, word):
        return word if self.type is None else self.type(word)

    def take(self, words):
        taken = []
        most = self.nargs if isinstance(self.nargs, int) else len(words) if self.is_list else 1
        while words and len(taken) < most and (not words[0].startswith("-") or not self.is_option):
            taken.append(self.converted(words.pop(0)))
        return taken if self.is_list else taken[0] if taken else self.const


class ArgumentParser:
    def __init__(self, *rest, parents=(), **options):
        self._arguments = [argument for parent in parents for argument in parent._arguments]
        self._defaults, self._commands, self._command = {}, {}, "<command>"

    def add_argument(self, *names, **options):
        self._arguments.append(_Argument(names, **options))

    def add_argument_group(self, *rest, **options):
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(self, dest="<command>", **options):
        self._command = dest
        self._defaults[dest] = None
        return self

    def add_parser(self, name, aliases=(), **options):
        parser = ArgumentParser(**options)
        self._commands.update({alias: parser for alias in [name, *aliases]})
        return parser

    def set_defaults(self, **values):
        self._defaults.update(values)

    error = exit = native.exit

    def parse_args(self, args=None, namespace=None):
        words = list(sys.argv[1:] if args is None else args)
        values = {argument.dest: argument.default for argument in self._arguments}
        values.update(self._defaults)
        if not native.is_known(len(words)):
            return Namespace(**{name: native.unknown() for name in values})
        plain = []
        while words:
            word = words.pop(0)
            if word in ("-h", "--help"):
                native.exit()
            elif word == "--":
                plain, words = plain + words, []
            elif native.is_known(word[:1]) and word.startswith("-") and word != "-":
                self._option(word, words, values)
            elif word in self._commands:
                values.update(vars(self._commands[word].parse_args(words)), **{self._command: word})
                break
            else:
                plain.append(word)
        positional = [argument for argument in self._arguments if not argument.is_option]
        for index, argument in enumerate(positional):
            later = len([other for other in positional[index + 1 :] if other.is_required])
            own = plain[: len(plain) - later]
            if own:
                count = len(own)
                values[argument.dest] = argument.take(own)
                plain = plain[count - len(own) :]
            elif argument.is_required:
                native.exit()
            elif argument.is_list:
                values[argument.dest] = argument.default or []
        return Namespace(**values)

    def parse_known_args(self, args=None, namespace=None):
        return self.parse_args(args), native.unknown()

    def _option(self, word, words, values):
        name, equals, attached = word.partition("=")
        options = [argument for argument in self._arguments if argument.is_option]
        found = [it for it in options if name in it.names or name.replace("--no-", "--") in it.names]
        found = found or [it for it in options if name[:2] == "--" and any([own.startswith(name) for own in it.names])]
        if not found:
            found = [it for it in options if word[:2] in it.names]
            equals, attached = True, ("-" if found and found[0].is_flag else "") + word[2:]
        if not found:
            return
        argument = found[0]
        if equals:
            words.insert(0, attached)
        if argument.action == "count":
            values[argument.dest] = (values[argument.dest] or 0) + 1
        elif argument.action == BooleanOptionalAction:
            values[argument.dest] = name in argument.names
        elif argument.is_flag:
            values[argument.dest] = argument.const
        elif argument.action == "append":
            values[argument.dest] = [*(values[argument.dest] or []), argument.take(words)]
        else:
            values[argument.dest] = argument.take(words)
