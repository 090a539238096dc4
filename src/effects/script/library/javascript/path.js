// node:path.

const sep = native.process().separator;

function checked(names) {
  if (names.some((name) => native.is_known(name) && name === undefined)) throw new TypeError();
  return names;
}

function normalize(path) {
  const normal = native.normal_path(path);
  return native.is_known(path) && path.endsWith('/') && !normal.endsWith(sep) ? normal + sep : normal;
}

const withoutEnd = (path) => native.trim_end(path, `/${sep}`) || sep;
const basename = (path, ending = '') => native.without_suffix(native.name_of(withoutEnd(path)), ending);
const dirname = (path) => native.folder_of(withoutEnd(path)) || '.';

module.exports = native.open({
  sep,
  delimiter: sep === '/' ? ':' : ';',
  normalize,
  basename,
  dirname,
  extname: native.extension_of,
  isAbsolute: native.is_absolute,
  join: (...names) => normalize(native.join(checked(names)[0] === '' ? names.slice(1) : names, sep)),
  resolve: (...names) => native.absolute_path(checked(names).reduce(native.join_path, '.')),
  relative: (from, to) => native.relative_path(to, from),
  parse(path) {
    const ext = native.extension_of(path);
    return native.open({ dir: native.folder_of(path), base: basename(path), ext, name: basename(path, ext) });
  },
  format: ({ dir = '', base, name, ext = '' }) => native.join_path(dir, base ?? name + ext),
  get posix() { return module.exports; },
  get win32() { return module.exports; },
});
