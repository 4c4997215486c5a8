import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { binary, whyMissing } from '../rig/binaries.ts';
import { cannotRun } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';

const FILE = deployed('../.github/workflows/release.yaml');
const TEXT = readFileSync(FILE, 'utf8');
const { permissions, jobs } = parse(TEXT);

describe('the release workflow', () => {
  test('can write nothing, reads no secret, and names each action by a commit', () => {
    expect([permissions, ...Object.values<any>(jobs).map((job) => job.permissions)]).toEqual([
      {},
      { contents: 'read' },
    ]);
    expect(TEXT).not.toContain('secrets.');
    const actions = jobs.release.steps.flatMap(({ uses }) => uses ?? []);
    expect(actions).toEqual(Array(3).fill(expect.stringMatching(/^actions\/[\w-]+@[0-9a-f]{40}$/)));
  });

  test.each([
    ['tag', '', 'run release -- --repository ghcr.io/example/serin --tag v1.2.3'],
    ['branch', 'registry.test/serin', 'run release -- --repository registry.test/serin'],
  ])('on a %s, with the repository "%s", calls npm %s', async (type, repository, expected) => {
    const { run } = jobs.release.steps.find(({ name }) => name === 'Make the release');
    const env = {
      PATH: process.env.PATH,
      GITHUB_REPOSITORY: 'Example/Serin',
      GITHUB_REF_TYPE: type,
      GITHUB_REF_NAME: 'v1.2.3',
      IMAGE_REPOSITORY: repository,
    };
    const { stdout } = await promisify(execFile)('bash', ['-ec', `npm() { echo "$@"; }\n${run}`], { env });
    expect(stdout.trim()).toBe(expected);
  });
});

describe('actionlint', { timeout: 600_000 }, () => {
  const reason = whyMissing(['actionlint', 'shellcheck']);
  if (reason) return cannotRun('actionlint', reason);

  async function findingsIn(...files: string[]): Promise<string> {
    const args = [`-shellcheck=${await binary('shellcheck')}`, '-no-color', ...files];
    return promisify(execFile)(await binary('actionlint'), args, { cwd: deployed('..') }).then(
      ({ stdout }) => stdout,
      ({ stdout, message }) => stdout || message,
    );
  }

  test('finds nothing in the workflows', async () => {
    expect(await findingsIn()).toBe('');
  });

  test('would find a wrong key, and a fault in a script', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'serin-workflow-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'broken.yaml');
    writeFileSync(file, TEXT.replace('timeout-minutes', 'timeout').replace('"$GITHUB_PATH"', '$GITHUB_PATH'));
    const findings = await findingsIn(file);
    expect(findings).toContain('unexpected key "timeout"');
    expect(findings).toContain('SC2086');
  });
});
