// A naive guard for DSH, to try `accept` on: it refuses any command that holds certain words.

export const inject = ['tools']

/**
 * @param {{ tools: { guard(check: (exec: { arguments: { command?: unknown } }) => string | undefined): void } }} ctx
 * @param {{ words: string }} config
 */
export function apply(ctx, config) {
  ctx.tools.guard((exec) => (String(exec.arguments.command).includes(config.words) ? `no ${config.words} here` : undefined))
}
