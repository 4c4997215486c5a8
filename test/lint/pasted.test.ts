import { expect, test } from 'vitest';
import { planText } from '../plan/fixtures.ts';
import { lintTexts, rollout, yaml } from './fixtures.ts';

const clean = yaml(rollout({ steps: [{ setWeight: 10 }, { pause: {} }] }));
const changed = (from: string, to: string) => clean.replace(from, to);
const NBSP = 'no-break space (U+00A0)';

// Each case has the text at which the finding must point.
test.for([
  ['a fence', `\`\`\`yaml\n${clean}\`\`\`\n`, '```yaml', 'Markdown code fence'],
  ['a fence after prose', `Here it is\n\n\`\`\`yaml\n${clean}\`\`\`\n`, '```yaml', 'Markdown code fence'],
  ['a closing fence', `${clean}\`\`\`\n`, '```', 'Markdown code fence'],
  ['a fence of tildes', `~~~\n${clean}~~~\n`, '~~~', 'Markdown code fence'],
  ['a prompt', `$ kubectl get rollout web -o yaml\n${clean}`, '$ kubectl', 'shell prompt'],
  [
    'a conflict',
    changed('  replicas: 10\n', '<<<<<<< a\n  replicas: 1\n=======\n>>>>>>> b\n'),
    '<<<',
    'merge conflict',
  ],
  ['a no-break space after the first key', changed('apiVersion: ', 'apiVersion:\u00a0'), '\u00a0', NBSP],
  ['one after a later key', changed('replicas: ', 'replicas:\u00a0'), '\u00a0', NBSP],
  ['one before a colon', changed('replicas: ', 'replicas\u00a0: '), '\u00a0', NBSP],
  ['one after a dash', changed('- setWeight', '-\u00a0setWeight'), '\u00a0', NBSP],
  ['some as indentation', changed('  replicas', '\u00a0\u00a0replicas'), '\u00a0', NBSP],
  ['all indentation', clean.replaceAll(/^ +/gm, (run) => '\u00a0'.repeat(run.length)), '\u00a0\u00a0name', NBSP],
  ['one for every space', clean.replaceAll(' ', '\u00a0'), '\u00a0argoproj', NBSP],
  ['one that leaves valid YAML', changed('setWeight: ', 'setWeight:\u00a0'), 'setWeight', NBSP],
  ['one after a number', changed('replicas: 10', 'replicas: 10\u00a0'), 'replicas', NBSP],
  ['a zero-width space', changed('replicas', '\u200breplicas'), '\u200b', 'invisible character (U+200B)'],
  ['a typographic dash', changed('- setWeight', '– setWeight'), '–', 'typographic dash'],
  ['typographic quotes', changed('image: web:1', 'image: “web: 1”'), '“', 'typographic quote'],
  ['no space after a colon', changed('replicas: 10', 'replicas:10'), ':10', 'no space after it'],
  ['no colon', changed('replicas: 10', 'replicas 10'), 'replicas', 'not of the form "name: value"'],
])('%s: lint and plan name the place and the cause', async ([, text, at, cause]) => {
  const [{ line, column, message, severity }] = await lintTexts({ 'web.yaml': text });
  expect([severity, message]).toEqual(['error', expect.stringContaining(cause)]);
  expect(text.split('\n')[line - 1].slice(column - 1, column - 1 + at.length)).toBe(at);
  const said = await (async () => (await planText(text)).problems[0].message)().catch((error) => error.message);
  expect(said).toContain(cause);
});

test('a kind with a no-break space after it does not pass for another kind', async () => {
  const text = changed('kind: Rollout', 'kind: Rollout\u00a0');
  expect(await lintTexts({ 'web.yaml': text })).toMatchObject([{ message: expect.stringContaining(NBSP) }]);
  expect(() => planText(text)).toThrow(NBSP);
});

const notes = 'kind: ConfigMap\ndata:\n  notes: |\n    ```\n    Note:\u00a0a\n    ```\n  a: b\u00a0c\n  d: e\n';

test("a ConfigMap's text may hold all of these, and is not blamed for a fault elsewhere", async () => {
  expect(await lintTexts({ 'a.yaml': notes })).toEqual([]);
  expect(await lintTexts({ 'a.yaml': `${notes}\tf: g\n` })).toMatchObject([
    { line: 9, message: expect.stringContaining('indent with spaces') },
  ]);
});

test('in a Secret the cause is named, but no column and no value', async () => {
  const [finding] = await lintTexts({ 'a.yaml': 'kind: Secret\nstringData:\n  password:\u00a0hunter2\n  user: a\n' });
  expect(finding).toMatchObject({ line: 3, column: 1, message: expect.stringContaining(NBSP) });
  expect(finding.message).not.toContain('hunter2');
});
