import { defaultExclude, defineConfig } from 'vitest/config';
import { FULL } from './test/suite/full.ts';
import { PARTS, type Part } from './test/suite/parts.ts';
import { LongestFirst } from './test/suite/sequencer.ts';

const skipped = [...defaultExclude, ...(FULL ? [] : ['**/*.full.test.ts'])];

// The simulated clusters make much short-lived garbage, which a larger young generation collects less often.
const inProcess = { maxWorkers: '100%', testTimeout: 60_000, execArgv: ['--max-semi-space-size=64'] };

// Their cases mostly wait, and run side by side.
const onRig = { maxConcurrency: 32, testTimeout: 180_000, hookTimeout: 180_000 };

/** The Go programs spend memory to save processor time. Where there are many, one thread each saves a fifth more. */
const goSettings = (rigs: number) => ({ GOGC: '300', ...(rigs > 2 && { GOMAXPROCS: '1' }) });

/** Groups run one after another, so that none starves the next. */
function scheduleOf({ rigs }: Part, index: number) {
  if (!rigs) return { ...inProcess, sequence: { groupOrder: 1 } };
  return { ...onRig, maxWorkers: rigs, env: goSettings(rigs), sequence: { groupOrder: 2 + index } };
}

const projects = PARTS.map((part, index) => {
  const { name, include, exclude = [], isolate = false } = part;
  return { test: { name, include, exclude: [...skipped, ...exclude], isolate, ...scheduleOf(part, index) } };
});

export default defineConfig({
  test: { projects, globalSetup: 'test/suite/build.ts', sequence: { sequencer: LongestFirst } },
});
