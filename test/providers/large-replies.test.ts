import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock as clock } from '../../src/cluster/clock.ts';
import { Http } from '../../src/http/client.ts';

const SIZE = 500_000;

/** The server sends half of its first replies, and hangs up on them once the call has asked for room. */
async function fetchAfter(hangUps, size = SIZE) {
  const steps: string[] = [];
  let hangUp = () => {};
  const server = createServer((request, response) => {
    steps.push('request');
    if (steps.filter((step) => step === 'request').length > hangUps) return void response.end('x'.repeat(size));
    hangUp = () => request.socket.destroy();
    response.setHeader('content-length', size).write('x'.repeat(size / 2), () => size < SIZE && hangUp());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const address = `http://127.0.0.1:${(server.address() as any).port}`;
  const pace = {
    turn: async () => void steps.push('turn'),
    async roomForLargeReply() {
      if (steps.at(-1) !== 'room') steps.push('room');
      hangUp();
    },
  };
  const call = { name: 'the server', url: new URL(address), method: 'GET', headers: {}, timeoutMs: 60_000 };
  const tools = { clock, conceal() {}, signal: new AbortController().signal, pace };
  const outcome = await new Http({ env: {} }).call(call, tools).then(
    ({ text }) => text.length,
    ({ message }) => message,
  );
  return [outcome, steps.join(' ')];
}

const CLOSED = expect.stringContaining('it closed the connection');

test('a small reply needs only a turn, and a large one room before that', async () => {
  expect(await fetchAfter(0, 1000)).toEqual([1000, 'request turn']);
  expect(await fetchAfter(0)).toEqual([SIZE, 'request room turn']);
});

test('a server that hangs up while the call waits for room is asked again, once', async () => {
  expect(await fetchAfter(1)).toEqual([SIZE, 'request room request room turn']);
  expect(await fetchAfter(2)).toEqual([CLOSED, 'request room request room']);
});

test('one that hangs up on a small reply is not', async () => {
  expect(await fetchAfter(1, 1000)).toEqual([CLOSED, 'request']);
});
