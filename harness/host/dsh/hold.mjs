// Stops each call after every guard has had its say, and before the tool's body.

export const inject = ['tools']

/**
 * @param {{ on(event: string, listener: (exec: { name: string }, next: () => unknown) => unknown, options: object): void }} ctx
 * @param {{ message: string, pass: string[] }} config
 */
export function apply(ctx, config) {
  ctx.on(
    'tools/execute',
    (exec, next) => {
      if (config.pass.includes(exec.name)) return next()
      throw new Error(config.message)
    },
    { prepend: true },
  )
}
