import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { importFaults, type Sources } from '../../scripts/imports.ts';

const faultsIn = (sources: Sources) => importFaults(sources, ['cli', 'core/gate', 'core', 'api']);

test('imports may point down, and within a layer', () => {
  const sources = {
    'cli/main.ts': "import { a } from './plan/run.ts';\nimport { z } from 'zod';",
    'cli/plan/run.ts': "import { b } from '../../core/gate/gate.ts';",
    'core/gate/gate.ts': "import { c } from '../decision.ts';",
    'core/decision.ts': '',
  };
  expect(faultsIn(sources)).toEqual([]);
});

test('a circle of files is named once, with its imports', () => {
  const sources = { 'api/a.ts': "import { b } from './b.ts';", 'api/b.ts': "\nexport { a } from './a.ts';" };
  expect(faultsIn(sources)).toEqual([
    expect.stringMatching(
      /^These files .*\n {2}api\/a.ts:1 imports api\/b.ts\n {2}api\/b.ts:2 imports api\/a.ts\nMove/,
    ),
  ]);
});

test('a folder and its child may not import each other, even for a type', () => {
  const sources = {
    'cli/main.ts': "import { run } from './plan/run.ts';",
    'cli/plan/run.ts': "import type {\n  Terminal,\n} from '../terminal.ts';",
    'cli/terminal.ts': '',
  };
  expect(faultsIn(sources)).toEqual([
    expect.stringMatching(/^These folders .*cli\/plan\/run.ts:3 imports cli\/terminal.ts/s),
  ]);
});

test.for(["import { a } from './gate/a.ts';", "await import(\n  './gate/a.ts'\n);", "import './gate/a.ts';"])(
  'an import may not point up: %j',
  (text) => {
    expect(faultsIn({ 'core/b.ts': text, 'core/gate/a.ts': '' })).toEqual([
      expect.stringContaining('core/b.ts:1 imports core/gate/a.ts, but core/gate is above core'),
    ]);
  },
);

test('a new top folder must be given a layer', () => {
  expect(faultsIn({ 'client/a.ts': '', 'client/b.ts': '' })).toEqual([
    expect.stringContaining('client is in no layer'),
  ]);
});

test('the command fails on a fault', () => {
  const root = mkdtempSync(join(tmpdir(), 'serin-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'api'));
  writeFileSync(join(root, 'api/a.ts'), "import '../cli/main.ts';");
  const args = ['--import=tsx', 'scripts/check-imports.ts', root];
  expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('cli is above api'),
  });
});
