import { describe, expect, test } from 'vitest';
import { readingOf } from '../../../src/core/analysis/reading.ts';
import { NOT_SHOWN } from '../../../src/core/analysis/safe-error.ts';

function read(observation: any, metric: object = {}, secrets = ['sesame']) {
  const call = {
    metric: { name: 'a', provider: {}, ...metric },
    pending: undefined,
    startedAt: 0,
    endedAt: 0,
    secrets,
  };
  return readingOf(observation, call);
}

function measured(result: unknown, successCondition?: string, secrets?: string[]) {
  const value = typeof result === 'string' ? result : JSON.stringify(result);
  return read({ type: 'result', result, value }, { successCondition }, secrets).measurement;
}

test('a faulty condition that holds a secret is not quoted word by word', () => {
  const { phase, message } = measured('x', 'result == 12345 sesame', ['12345 sesame']);
  expect([phase, message]).toEqual(['Error', expect.stringContaining('holds a secret')]);
  expect(message).not.toContain('sesame');
});

test('one that holds none is explained', () => {
  expect(measured('x', 'result == 1 oops').message).toContain('there is oops');
});

test('only the start of a large query is masked and kept, also where that cuts a secret', () => {
  const secret = 'Key-'.concat('abcdefghij'.repeat(500));
  const safe = { state: { query: `${secret} `.repeat(100) } };
  expect(read({ type: 'verdict', phase: 'Error', safe }, {}, [secret]).state).toEqual({
    query: '***** ***** ***** *****…',
  });
});

describe('with a secret', () => {
  test.each([
    [[0.5, 1], undefined, '[0.5,1]'],
    ['emases', undefined, '*****'],
    ['101 109 97', undefined, '*****'],
    ['0.97', 'asFloat(result) > 0.9', '0.97'],
    ['healthy', 'result in ["healthy", "ok"]', 'healthy'],
    [['s', 'e', 's', true, null], undefined, '["*****","*****","*****",true,null]'],
    [{ ok: true, ses: 1, ame: { ok: 'x' } }, 'result.ok', '{"ok":true,"*****":1,"*****2":{"ok":"*****"}}'],
    [{ 'a.b': 'up' }, 'result["a.b"] == "up"', '{"a.b":"up"}'],
  ])('the result %j under %s is shown as %s', (result, condition, value) => {
    expect(measured(result, condition)).toMatchObject({ phase: 'Successful', value });
  });

  test("numbers keep their provider's notation", () => {
    const value = '[[0.50 NaN] [+Inf <nil>]]';
    expect(read({ type: 'result', result: [{ Id: 'emases' }], value }).measurement.value).toBe(value);
  });

  test('conditions judge the real text, and a failure says why it is not shown', () => {
    expect(measured('emases', 'result endsWith "ses"').phase).toBe('Successful');
    expect(measured('emases', 'result == "ok"')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining(NOT_SHOWN),
    });
    expect(measured([1], 'result[0] > 1')).not.toHaveProperty('message');
  });

  test("a condition's error is told unless it quotes the result", () => {
    expect(measured({ a: 'emases' }, 'result.a > 1').message).toContain('result.a is a string');
    expect(measured('(emases', '"a" matches result', []).message).toContain('emases');
    const { message } = measured('(emases', '"a" matches result');
    expect(message).toContain(`at character 13, the fault is ${NOT_SHOWN}`);
    expect(message).not.toContain('emases');
  });

  const notes = { message: 'emases', metadata: { emases: 'emases' }, state: { cursor: 'emases' } };

  test('nothing is stored of a provider that says nothing of what is safe', () => {
    const reading = read({ type: 'verdict', phase: 'Failed', value: 'emases', ...notes });
    expect(reading.measurement).toMatchObject({ phase: 'Failed', message: expect.stringContaining(NOT_SHOWN) });
    expect(JSON.stringify(reading)).not.toContain('emases');
  });

  test('a measurement whose ID cannot be stored ends, and does not begin again for good', () => {
    const reading = read({ type: 'pending', resumeAt: 0, ...notes });
    expect(reading.measurement).toMatchObject({ phase: 'Error', message: expect.stringContaining('cannot go on') });
    expect(JSON.stringify(reading)).not.toContain('emases');
  });

  test('a plugin keeps only what it needs to resume, masked', () => {
    const metric = { provider: { plugin: { mine: {} } } };
    const own = { ...notes, metadata: { id: 'job-7' }, state: { cursor: 'c-sesame' } };
    expect(read({ type: 'pending', resumeAt: 0, ...own }, metric)).toMatchObject({
      measurement: { phase: 'Running', message: expect.stringContaining(NOT_SHOWN), metadata: { id: 'job-7' } },
      state: { cursor: 'c-*****' },
    });
    expect(read({ type: 'verdict', phase: 'Failed', ...own }, metric).measurement).not.toHaveProperty('metadata');
  });
});

test.each([[[]], [['', '\n']]])('with the secrets %j, the server is quoted', (secrets) => {
  const said = { message: 'too slow', value: 'red', metadata: { warnings: 'partial' } };
  expect(read({ type: 'verdict', phase: 'Failed', ...said }, {}, secrets).measurement).toMatchObject(said);
});
