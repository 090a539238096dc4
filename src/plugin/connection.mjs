// One `dsh-guard serve` process. After its first fault it is ended and never trusted again.

import { spawn } from 'node:child_process';
import { parse } from 'node:path';

/** @import { Socket } from 'node:net' */
/** @import { Env, Replies, Request } from './dsh.js' */
/** @typedef {{ binary: string, home: string, env: Env, deadlineMs: number }} Launch */
/** @typedef {{ id: number, op: Request['op'], resolve(reply: any): void, reject(fault: Error): void }} Pending */

const LONGEST_REPLY = 16 << 20;
const STDERR_KEPT = 400;

/** @param {unknown} value */
const isText = (value) => typeof value === 'string' && value !== '';

/**
 * Whether a reply is one that the request can have. DSH runs a call that is denied without a reason, so this is strict.
 * @type {Record<Request['op'], (line: any) => boolean>}
 */
const ANSWERS = {
  hello: (line) => line.reply === 'ready' && isText(line.version),
  judge: (line) =>
    (line.reply === 'allow' && (line.note === undefined || isText(line.note)) && Array.isArray(line.writes ?? [])) ||
    (line.reply === 'refuse' && isText(line.reason)) ||
    (line.reply === 'prompt' && [line.request, line.title, line.verdict].every(isText)),
  run: (line) =>
    line.reply === 'result' && (line.result?.ok === true ? isText(line.result.text) : isText(line.result?.error)),
  opened: (line) => line.reply === 'noted',
  closed: (line) => line.reply === 'noted',
};

export class Connection {
  /** @type {Error | undefined} Why this connection is over. */
  fault;
  #child;
  #launch;
  #lastId = 0;
  #unread = '';
  #stderr = '';
  /** @type {Pending | undefined} */
  #pending;
  /** @type {NodeJS.Timeout | undefined} */
  #deadline;
  /** @type {Env | undefined} */
  #lastEnv;

  /** @param {Launch} launch */
  constructor(launch) {
    const { binary, home, env } = launch;
    this.#launch = launch;
    // In a group of its own, so that a Ctrl-C meant for DSH does not cut a save short. It exits when its input ends.
    const detached = process.platform !== 'win32';
    const child = spawn(binary, ['serve', '--home', home], { env, cwd: parse(binary).root, detached, windowsHide: true });
    this.#child = child;
    child.on('error', (error) => this.fail(`${binary} cannot be started (${describe(error)})`));
    child.on('exit', (code, signal) => {
      const how = signal ? `was killed by ${signal}` : `exited with status ${code}`;
      // One more turn of the loop lets its last words arrive.
      setImmediate(() => this.fail(`${binary} ${how}${this.#stderr && `: ${this.#stderr.trim()}`}`));
    });
    // A broken pipe is reported better by the exit that follows, or else by the deadline.
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (chunk) => this.#receive(String(chunk)));
    child.stderr.setEncoding('utf8').on('data', (chunk) => (this.#stderr = (this.#stderr + chunk).slice(-STDERR_KEPT)));
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) /** @type {Socket} */ (handle).unref();
  }

  /**
   * Sends one request. The caller waits for its answer before sending another.
   * @template {Request} R
   * @param {R} request
   * @returns {Promise<Replies[R['op']]>}
   */
  send(request) {
    return new Promise((resolve, reject) => {
      if (this.fault) return reject(this.fault);
      const id = ++this.#lastId;
      const line = JSON.stringify({ id, ...this.#withoutKnownEnv(request) });
      this.#pending = { id, op: request.op, resolve, reject };
      this.#stderr = '';
      this.#startDeadline();
      // JSON.stringify escapes only lone surrogates this way. A file system gets U+FFFD for them, so the guard does too.
      const sound = line.includes('\\ud') ? line.replace(/\\(?:\\|ud[89a-f]..)/g, (e) => (e.length > 2 ? '\ufffd' : e)) : line;
      this.#child.stdin.write(`${sound}\n`);
    });
  }

  /** @param {string} cause */
  fail(cause) {
    if (this.fault) return;
    this.fault = new Error(cause);
    clearTimeout(this.#deadline);
    this.#child.kill('SIGKILL');
    for (const pipe of this.#child.stdio) pipe?.destroy();
    this.#pending?.reject(this.fault);
  }

  /** Lets the process finish what it is doing and exit. */
  close() {
    this.#child.stdin.end();
  }

  /** @param {Request} request */
  #withoutKnownEnv(request) {
    if (!('call' in request)) return request;
    const known = request.call.env === this.#lastEnv;
    this.#lastEnv = request.call.env;
    return known ? { ...request, call: { ...request.call, env: undefined } } : request;
  }

  #startDeadline() {
    const { binary, deadlineMs } = this.#launch;
    clearTimeout(this.#deadline);
    // If DSH itself was stalled, the answer may be waiting in the pipe: look there before giving up.
    const deadline = setTimeout(() => {
      setImmediate(() => deadline === this.#deadline && this.fail(`${binary} did not answer within ${deadlineMs} ms`));
    }, deadlineMs);
    this.#deadline = deadline;
  }

  /** @param {string} chunk */
  #receive(chunk) {
    if (this.fault) return;
    const lines = (this.#unread + chunk).split('\n');
    this.#unread = lines.pop() ?? '';
    const understood = this.#unread.length <= LONGEST_REPLY && lines.every((line) => this.#take(line));
    if (!understood) this.fail(`${this.#launch.binary} answered nonsense`);
  }

  /**
   * @param {string} text
   * @returns {boolean} whether the line made sense
   */
  #take(text) {
    const pending = this.#pending;
    let line;
    try {
      line = JSON.parse(text);
    } catch {
      return false;
    }
    if (!pending || line?.id !== pending.id) return false;
    if (line.reply === 'working') {
      this.#startDeadline();
      return true;
    }
    if (!ANSWERS[pending.op](line)) return false;
    clearTimeout(this.#deadline);
    this.#pending = this.#deadline = undefined;
    pending.resolve(line);
    return true;
  }
}

/** @param {NodeJS.ErrnoException} error */
function describe(error) {
  return error.code === 'ENOENT' ? 'it is missing' : (error.code ?? error.message);
}
