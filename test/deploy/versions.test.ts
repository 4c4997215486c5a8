import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agreedVersion } from '../../scripts/release/versions.ts';
import { deployed } from '../rig/installation.ts';

const ROOT = deployed('..');
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

function checkoutWith(version: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'serin-version-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['package-lock.json', 'deploy']) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ version }));
  return folder;
}

describe("a release's version", () => {
  test('is the same in every file', () => {
    expect(agreedVersion(ROOT, `v${version}`)).toBe(version);
  });

  test('is refused with every place that states another', () => {
    const places = [
      'version in package-lock.json',
      "the root package's version in package-lock.json",
      'version in deploy/chart/Chart.yaml',
      'appVersion in deploy/chart/Chart.yaml',
      "the image's tag in deploy/cluster/install.yaml",
      "the image's tag in deploy/namespaced/install.yaml",
    ];
    expect(() => agreedVersion(checkoutWith('99.0.0-rc.1'), 'v98.0.0')).toThrow(
      [...places.map((place) => `${place} is ${version}`), 'the Git tag is v98.0.0, and not v99.0.0-rc.1'].join('\n  '),
    );
  });

  test("is refused if it cannot be an image's tag", () => {
    expect(() => agreedVersion(checkoutWith('1.0.0+build'))).toThrow('Use one like 1.2.3');
  });
});
