import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';

function logging(script: string) {
  const start = `import { logFor } from './src/cli/controller/log.ts'; const log = logFor({ loglevel: 'info', logformat: 'json' });`;
  return spawn(process.execPath, ['--import=tsx', '--input-type=module', `--eval=${start}${script}`]);
}

test('the lines that were gathered are written when the process crashes', async () => {
  const { stdout } = logging(`log.info({}, 'last words'); throw new Error();`);
  expect(JSON.parse(await text(stdout))).toMatchObject({ msg: 'last words' });
});

test('a reader that falls behind holds nothing up, and loses no line', async () => {
  const { stdout, stderr } = logging(
    `for (let line = 0; line < 20000; line++) log.info({ line }, 'a'); setTimeout(() => console.error('on'), 300);`,
  );
  await once(stderr, 'data');
  expect((await text(stdout)).trimEnd().split('\n')).toHaveLength(20_000);
});

test('a reader that falls too far behind loses lines, and is told how many', async () => {
  const { stdout, stderr } = logging(`
    log.level = 'error';
    for (let line = 0; line < 10000; line++) {
      log.error({ line }, 'a'.repeat(1000));
      if (line % 2000 === 0) await new Promise((resolve) => setTimeout(resolve, 120));
    }
    console.error('on');
    process.once('beforeExit', () => log.error({}, 'afterwards'));`);
  await once(stderr, 'data');
  const lines = (await text(stdout)).trimEnd().split('\n');
  const [lastKept, notice, next] = lines.slice(-3).map((line) => JSON.parse(line));
  const kept = lines.length - 2;
  expect(kept).toBeLessThan(5000);
  expect(lastKept).toMatchObject({ line: kept - 1 });
  expect(notice).toMatchObject({ level: 'warn', msg: expect.stringContaining('dropped'), lines: 10_000 - kept });
  expect(next).toMatchObject({ msg: 'afterwards' });
});

test('the process ends although its reader has gone', async () => {
  const child = logging(`log.info({}, 'unheard'); process.exit(3);`);
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([3, null]);
});
