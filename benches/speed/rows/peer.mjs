// Prints the mean milliseconds that cc-safety-net's library takes over the calls on standard input, once it is warm.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2];
const entry = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).exports['./api'];
const { checkCommand } = await import(join(folder, entry.import ?? entry.default ?? entry));

/** @type {{ command: string, cwd: string }[]} */
const calls = JSON.parse(readFileSync(0, 'utf8'));
for (const call of calls) checkCommand(call);
const start = performance.now();
for (const call of calls) checkCommand(call);
console.log((performance.now() - start) / calls.length);
