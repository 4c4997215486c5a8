import { defaultExclude, defineConfig } from 'vitest/config';
import { FULL } from './test/suite/full.ts';
import { PARTS, type Part } from './test/suite/parts.ts';
import { LongestFirst } from './test/suite/sequencer.ts';

const skipped = [...defaultExclude, ...(FULL ? [] : ['**/*.full.test.ts'])];

// The simulated clusters make much short-lived garbage, which a larger young generation collects less often.
const inProcess = { maxWorkers: '100%', testTimeout: 60_000, execArgv: ['--max-semi-space-size=64'] };

// Their cases mostly wait, and run side by side. GOGC has the Go programs spend memory to save processor time.
const onRig = { maxConcurrency: 32, testTimeout: 180_000, hookTimeout: 180_000, env: { GOGC: '300' } };

/** Groups run one after another, so that none starves the next. The short forms are light enough to share one. */
function scheduleOf({ rigs }: Part, index: number) {
  if (!rigs) return { ...inProcess, sequence: { groupOrder: 1 } };
  return { ...onRig, maxWorkers: FULL ? rigs : 4, sequence: { groupOrder: FULL ? 2 + index : 2 } };
}

const projects = PARTS.map((part, index) => {
  const { name, include, exclude = [], isolate = false } = part;
  return { test: { name, include, exclude: [...skipped, ...exclude], isolate, ...scheduleOf(part, index) } };
});

export default defineConfig({
  test: { projects, globalSetup: 'test/suite/build.ts', sequence: { sequencer: LongestFirst } },
});
