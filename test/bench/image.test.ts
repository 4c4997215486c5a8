import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { serin } from '../../bench/fleet/contenders.ts';
import { nodeInImage } from '../../bench/fleet/image.ts';

test("the benchmark starts Serin with the image's flags, which Node accepts", () => {
  const { flags, options } = nodeInImage();
  expect(flags).toContain('--heap-growing-percent=30');
  expect(options).toContain('--max-semi-space-size');
  const { command, env } = serin('main.js', ['--cpu-prof']);
  expect(command.slice(1, command.indexOf('main.js'))).toEqual([...flags, '--cpu-prof']);
  expect(env).toMatchObject({ NODE_OPTIONS: options });
  const started = spawnSync(process.execPath, [...flags, '--eval=0'], { env, encoding: 'utf8' });
  expect(started).toMatchObject({ status: 0, stderr: '' });
});
