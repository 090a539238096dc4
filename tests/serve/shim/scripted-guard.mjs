// Stands in for `dsh-guard serve`. A call's `script` argument says how to answer, and every request is logged.

import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';

const home = process.argv.at(-1);
const log = (entry) => appendFileSync(join(home, 'requests.jsonl'), `${JSON.stringify(entry)}\n`);
log({ op: 'start', pid: process.pid, env: process.env });
if (existsSync(join(home, 'crash-at-start'))) process.exit(7);

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  log(request);
  const say = (reply) => console.log(JSON.stringify({ id: request.id, ...reply }));
  const { script = {}, file_path: path = '' } = Object(request.call?.arguments);
  const state = request.prompt?.state;

  if (request.op === 'hello') say({ reply: 'ready', version: request.config.pretendVersion ?? request.version });
  else if (request.op === 'run') say({ reply: 'result', result: script.result });
  else if (request.op !== 'judge') say({ reply: 'noted' });
  else if (script.die) process.kill(process.pid, 'SIGKILL');
  else if (script.hang) continue;
  else if (script.raw !== undefined) console.log(script.raw);
  else if (script.ask && state === 'offered') say({ reply: 'prompt', request: '0badf00d', title: 'T', verdict: 'V' });
  else if (script.ask && state !== 'allowed') say({ reply: 'refuse', reason: state });
  else if (path.includes('protected')) say({ reply: 'refuse', reason: `no write to ${path}` });
  else {
    for (let beat = 0; beat < (script.beats ?? 0); beat++) await pause(100).then(() => say({ reply: 'working' }));
    say(script.reply ?? { reply: 'allow' });
  }
}
