// Tells the runner which plugins did not load, and how long each call waited for its verdict.

export const inject = ['tools']

const ACTIVE = 2

/** @type {(method: string, params: object) => void} */
const tell = (method, params) => void process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`)

/** @param {{ on(event: string, listener: (...args: any[]) => unknown, options?: object): () => void, get(service: string): any }} ctx */
export function apply(ctx) {
  /** @type {WeakMap<object, number>} */
  const began = new WeakMap()

  /** @param {{ callId: string }} exec */
  const stop = (exec) => {
    const since = began.get(exec)
    began.delete(exec)
    if (since !== undefined) tell('accept/verdict', { id: exec.callId, micros: Math.round((performance.now() - since) * 1000) })
  }

  const loader = ctx.get('loader')
  const settled = () => {
    // Added last and in front, these come before the listeners of every guard. A denied call skips `tools/execute`.
    const first = { prepend: true }
    ctx.on('tools/pre-execute', (exec, next) => (began.set(exec, performance.now()), next()), first)
    ctx.on('tools/execute', (exec, next) => (stop(exec), next()), first)
    ctx.on('tools/post-execute', (exec, _result, next) => (stop(exec), next()), first)
    const idle = [...loader.entries()].filter((entry) => !entry.disabled && entry.fiber?.state !== ACTIVE)
    tell('accept/settled', { idle: idle.map((entry) => entry.options.id) })
  }
  loader.await().then(settled, settled)
}
