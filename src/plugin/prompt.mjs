// DSH's own approval prompt, used only where the person would see the guard's verdict in it.

import { setTimeout as pause } from 'node:timers/promises';

/** @import { Context, Exec, Prompt, Question } from './dsh.js' */

const WEB = '@deepseek-ai/dsh-client-ui-approval';
const ACP = '@deepseek-ai/dsh-acp';

/**
 * Puts the guard's question to the person, if one can be reached.
 * @param {Context} ctx
 * @param {Exec} exec
 * @param {Question} question
 * @returns {Promise<Prompt>}
 */
export async function askPerson(ctx, exec, question) {
  const { agent, name: toolName, callId, signal } = exec;
  const { request, verdict: reason } = question;
  const approval = ctx.get('approval');
  // Under any other policy DSH answers "rejected" without asking anyone.
  const frontEnd = agent && approval?.effectivePolicy(agent.session) === 'ask' && frontEndOf(ctx);
  if (!frontEnd) return { state: 'unanswered', request };

  if (frontEnd === ACP) await showInEditor(agent.session.id, callId, question);
  const outcome = await approval.request({ agent, toolName, callId, reason, signal }).catch(() => 'unavailable');
  return { state: outcome === 'allowed-once' ? 'allowed' : outcome === 'rejected' ? 'rejected' : 'unanswered', request };
}

/** @param {Context} ctx */
function frontEndOf(ctx) {
  const mounted = [...(ctx.get('loader')?.entries() ?? [])].filter((row) => row.fiber).map((row) => row.options.name);
  return [ACP, WEB].find((name) => mounted.includes(name));
}

/**
 * DSH's ACP prompt drops the reason, so the verdict goes into the tool call that the prompt refers to.
 * @param {string} sessionId
 * @param {string} toolCallId
 * @param {Question} question
 */
async function showInEditor(sessionId, toolCallId, { title, verdict }) {
  // DSH has queued its announcement of the call, which must go out first.
  await pause(0);
  const content = [{ type: 'content', content: { type: 'text', text: fenced(verdict) } }];
  const update = { sessionUpdate: 'tool_call_update', toolCallId, title, content };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId, update } })}\n`);
}

/**
 * Editors render this text as Markdown, and it holds names that the model chose.
 * @param {string} text
 */
function fenced(text) {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}
