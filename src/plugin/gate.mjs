// Gets a verdict for each call from the guard, and remembers it through the stages of DSH's tool pipeline.

import { callDescriber, followShell } from './calls.mjs';
import { askPerson } from './prompt.mjs';
import READERS from './readers.json' with { type: 'json' };

/** @import { After, Context, Exec, Result, ToolCall, ToolResult } from './dsh.js' */
/** @import { Link } from './link.mjs' */
/** @typedef {{ arguments: unknown, call?: ToolCall, refusal?: string, notes: string[], writes: string[] }} Verdict */

export class Gate {
  #ctx;
  #link;
  #describe;
  /** @type {Map<symbol, Verdict>} The calls under way, by token. */
  #verdicts = new Map();

  /**
   * @param {Context} ctx
   * @param {Link} link
   */
  constructor(ctx, link) {
    this.#ctx = ctx;
    this.#link = link;
    this.#describe = callDescriber(ctx);
  }

  /**
   * Has the call judged, unless it already was with these very arguments.
   * @param {Exec} exec
   * @returns {Promise<string | undefined>} the refusal, if there is one
   */
  async check(exec) {
    const known = this.#verdicts.get(exec.token);
    if (known && known.arguments === exec.arguments) return known.refusal;

    /** @type {Verdict} */
    const verdict = { arguments: exec.arguments, notes: known?.notes ?? [], writes: [] };
    const reads = onlyReads(exec);
    try {
      // A guard that hangs would hold up each reading call for a whole deadline.
      if (!(reads && this.#link.down)) {
        verdict.call = this.#describe(exec);
        verdict.refusal = await this.#judge(exec, verdict.call, verdict);
      }
    } catch (fault) {
      if (!reads) verdict.refusal = outOfService(fault);
    }
    this.#verdicts.set(exec.token, verdict);
    return verdict.refusal;
  }

  /**
   * Has a write by DSH's file tools judged, unless the call's verdict foresaw it. This catches a link that changed in
   * between, and other plugins' tools.
   * @param {Exec} exec
   * @param {string} path the real path
   */
  async checkWrite(exec, path) {
    const verdict = this.#verdicts.get(exec.token) ?? { arguments: undefined, notes: [], writes: [] };
    if (verdict.writes.includes(path)) return undefined;
    const write = { tool: 'write', arguments: { file_path: path }, persistent: undefined };
    return this.#judge(exec, { ...this.#describe(exec), ...write }, verdict).catch(outOfService);
  }

  /** @param {Exec} exec */
  refusalOf(exec) {
    return this.#verdicts.get(exec.token)?.refusal;
  }

  /**
   * Carries out one of the guard's own tools.
   * @param {Exec} exec
   * @returns {Promise<ToolResult>}
   */
  run(exec) {
    return this.#link.send({ op: 'run', call: this.#describe(exec) }).then(
      (reply) => reply.result,
      (fault) => ({ ok: false, error: outOfService(fault) }),
    );
  }

  /**
   * Appends the guard's notes, such as an undo id, to the result.
   * @param {Exec} exec
   * @param {Result} result
   * @param {After} decision
   * @returns {After}
   */
  annotate(exec, result, decision) {
    const notes = this.#verdicts.get(exec.token)?.notes ?? [];
    if (notes.length === 0 || 'value' in decision) return decision;
    const note = { type: 'text', text: `\n${notes.join('\n')}` };
    if (decision.feedback) return { ...decision, feedback: [...decision.feedback, note] };
    return { ...decision, content: [...(decision.content ?? result.content), note] };
  }

  /**
   * @param {Exec} exec
   * @param {Result} result
   */
  finish(exec, result) {
    const verdict = this.#verdicts.get(exec.token);
    this.#verdicts.delete(exec.token);
    if (!verdict?.call || verdict.refusal) return;
    const { call, notes } = verdict;
    // The model sees only what `run_code` returns, not the results of the calls made inside it.
    if (exec.parent) this.#verdicts.get(exec.parent)?.notes.push(...notes);
    if (call.persistent) followShell(exec, result);
    // The guard expects a change to the shell that may not have happened.
    if (result.isError && (call.persistent || call.tool === 'terminal_send')) {
      this.#link.notify({ op: 'closed', session: call.session });
    }
    if (call.tool === 'terminal_open' && !result.isError) {
      this.#link.notify({ op: 'opened', call, terminal: String(Object(result.value).sessionId) });
    }
  }

  /**
   * @param {Exec} exec
   * @param {ToolCall} call
   * @param {Verdict} verdict gains the note and the writes of an allowed call
   */
  async #judge(exec, call, verdict) {
    let reply = await this.#link.send({ op: 'judge', call, prompt: { state: 'offered' } });
    if (reply.reply === 'prompt') {
      const prompt = await askPerson(this.#ctx, exec, reply);
      reply = await this.#link.send({ op: 'judge', call, prompt });
    }
    if (reply.reply === 'prompt') throw new Error('it asked the same question twice');
    if (reply.reply === 'refuse') return reply.reason;
    if (reply.note) verdict.notes.push(reply.note);
    verdict.writes = verdict.writes.concat(reply.writes ?? []);
    return undefined;
  }
}

/** @param {Exec} exec */
function onlyReads({ name, arguments: args }) {
  return READERS.includes(name) || (name === 'str_replace_editor' && Object(args).command === 'view');
}

/** @param {unknown} fault */
function outOfService(fault) {
  return `[dsh-guard] blocked: the guard is out of service: ${fault instanceof Error ? fault.message : fault}.
Until it is back, nothing that can change files or run code is allowed. Reading still works.
Each such call starts the guard again. If this repeats, ask the user to run \`dsh-guard install\` in their own terminal and to restart DSH.`;
}
