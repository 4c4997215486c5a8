import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ProgressFile } from './progress.ts';
import { emptySummary } from './summary.ts';

const SWEEP = { from: 1, count: 200, without: [] };
const CODE = { commit: 'abc', dirty: false, digest: 'def' };

test.for([
  [{}, {}, [1]],
  [{ mode: 'in-place' }, {}, []],
  [{ sharded: true }, {}, []],
  [{ without: ['sync'] }, {}, []],
  [{}, { digest: 'other' }, []],
])('a sweep with %j at %j takes %j for done', ([flags, code, done]) => {
  const folder = mkdtempSync(join(tmpdir(), 'serin-progress-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  new ProgressFile(folder, SWEEP, CODE).save({ summary: emptySummary(), done: [1], seconds: 1, parts: 1 });
  expect(new ProgressFile(folder, { ...SWEEP, ...flags }, { ...CODE, ...code }).load().done).toEqual(done);
});
