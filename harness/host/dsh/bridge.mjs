// Puts each call to the runner, which asks the hook under test.

export const inject = ['tools']

/** @typedef {{ callId: string, name: string, arguments: unknown, agent?: { session: { id: string, header: { cwd: string } } } }} Exec */

/**
 * @param {{ on(event: string, listener: (exec: Exec, next: () => unknown) => unknown): void, get(service: string): any }} ctx
 * @param {{ path: string }} config
 */
export function apply(ctx, config) {
  /** @type {WeakMap<Exec, unknown>} */
  const rewritten = new WeakMap()

  ctx.on('tools/pre-execute', async (exec, next) => {
    const session = exec.agent?.session
    const workspace = session?.header.cwd ?? process.cwd()
    const cwd = (session && ctx.get('workingDirectory')?.get(session)) ?? workspace
    const call = { id: exec.callId, tool: exec.name, arguments: exec.arguments, session: session?.id ?? '', workspace, cwd }
    const response = await fetch(process.env.DEEPSEEK_BASE_URL + config.path, { method: 'POST', body: JSON.stringify(call) })
    const decision = await response.json()
    if (decision.kind === 'deny') return decision
    if (decision.arguments) rewritten.set(exec, decision.arguments)
    return next()
  })

  ctx.on('tools/execute', (exec, next) => {
    if (rewritten.has(exec)) exec.arguments = rewritten.get(exec)
    return next()
  })
}
