// Measures receipts for a long session and a proof with a large object. Linux, with GNU time.
//
//   node benches/evidence.mjs target/release

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import * as receipts from '../src/plugin/receipts.mjs';
import { Host } from '../tests/proofs/rows/host.mjs';

const TURNS = 100;
const EVENTS = 100_000;
const OBJECT_BYTES = 2 * 1024 ** 3;

const [accept, binary] = ['accept', 'dsh-guard'].map((name) => resolve(process.argv[2], name));
const folder = fs.mkdtempSync(join(tmpdir(), 'evidence-'));

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

async function longSession() {
  const sample = fs.readFileSync(new URL('../fixtures/session-logs/headless-completed.v4.jsonl', import.meta.url), 'utf8');
  const events = sample.trim().split('\n').slice(1, -1).map((line) => JSON.parse(line));
  const config = { binary, mode: 'observe', requireCertificate: true, timeoutMs: 59_000 };
  const host = new Host(folder);
  receipts.apply(host, config);
  const session = host.session('long');
  const waits = [];
  for (let turn = 0; turn < TURNS; turn++) {
    for (let count = 1; count < EVENTS / TURNS; count++) session.append(events[count % events.length].type, events[count % events.length].data);
    session.endTurn();
    waits.push(await milliseconds(() => host.emit('session/flush', session)));
  }
  const [observer] = fs.readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ');
  const peak = /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${observer}/status`, 'utf8'))[1];
  await host.dispose();
  const megabytes = Math.round(JSON.stringify(session.snapshotEvents()).length / 1e6);
  console.log(`${EVENTS} events (${megabytes} MB) in ${TURNS} turns, all pass; observer's peak ${Math.round(peak / 1000)} MB`);
  console.log(`  wait for the first receipt ${waits[0]} ms, for the last ${waits.at(-1)} ms`);

  host.sessions.push(session);
  receipts.apply(host, config);
  session.endTurn();
  console.log(`  catch-up after a restart ${await milliseconds(() => host.emit('session/flush', session))} ms`);
  await host.dispose();
}

function timed(program, ...args) {
  const run = spawnSync('time', ['-f', '%e s, peak %M kB', program, ...args], { cwd: folder, encoding: 'utf8' });
  if (run.status !== 0) throw new Error(`${program}: ${run.error ?? run.stderr}`);
  return run.stderr.trim();
}

function largeObject() {
  fs.cpSync(new URL('../examples/drill', import.meta.url), folder, { recursive: true });
  const manifest = JSON.parse(fs.readFileSync(join(folder, 'manifest.json'), 'utf8'));
  const [object] = manifest.objects;
  fs.truncateSync(join(folder, object.path), OBJECT_BYTES);
  object.sha256 = execFileSync('sha256sum', [object.path], { cwd: folder, encoding: 'utf8' }).slice(0, 64);
  fs.writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  const flags = ['--manifest', 'manifest.json', '--events', 'events.jsonl', '--artifact-dir', 'artifacts'];
  console.log(`a sparse object of ${OBJECT_BYTES / 1024 ** 3} GiB`);
  console.log(`  accept proof verify ${timed(accept, 'proof', 'verify', ...flags)}`);
  console.log(`  sha256sum ${timed('sha256sum', object.path)}`);
}

try {
  await longSession();
  largeObject();
} finally {
  fs.rmSync(folder, { recursive: true });
}
