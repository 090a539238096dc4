// node:child_process.

function start(program, words, options) {
  const { cwd, env, input, shell, stdio } = options;
  let result;
  if (isKind(shell, 'string')) result = native.spawn([shell, '-c', [program, ...words].join(' ')], cwd, env, input);
  else if (shell) result = native.shell([program, ...words].join(' '), cwd, env, input);
  else result = native.spawn([program, ...words], cwd, env, input);
  if (stdio === 'inherit') native.print(result.stdout);
  return result;
}

// Any of the words, the options and the callback may be left out.
function sorted(values, shell) {
  const words = native.is_known(values[0]) ? values.find((value) => isKind(value, 'list')) : values[0];
  const options = { shell, ...values.find((value) => isKind(value, 'object')) };
  return [shell ? [] : words ?? [], options, values.find(isFunction)];
}

const synchronous = (shell) => (program, ...values) => start(program, ...sorted(values, shell));

const asynchronous = (shell) => (program, ...values) => {
  const [words, options, done] = sorted(values, shell);
  const { stdout } = start(program, words, options);
  if (done) done(native.either(null, native.unknown()), stdout, native.unknown());
  const write = (input) => input === undefined || start(program, words, { ...options, input });
  return native.open({ stdout, stdin: native.open({ write, end: write }) });
};

module.exports = native.open({
  exec: asynchronous(true),
  execFile: asynchronous(false),
  spawn(...values) {
    const { stdout, stdin } = asynchronous(false)(...values);
    const on = (event, callback) => callback(event === 'data' ? stdout : native.unknown());
    return native.open({ stdin, stdout: native.open({ on }) });
  },
  fork(file, ...values) {
    const [words, options] = sorted(values, false);
    return start('node', [file, ...words], options);
  },
  execSync: (...values) => synchronous(true)(...values).stdout,
  execFileSync: (...values) => synchronous(false)(...values).stdout,
  spawnSync: synchronous(false),
});
