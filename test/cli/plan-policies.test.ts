import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/cli/plan/markdown.ts';
import { renderPage } from '../../src/cli/plan/page.ts';
import { renderPlans } from '../../src/cli/plan/summary.ts';
import { approval, planWith, policy, rollout, SATURDAY, weekend, weights } from '../plan/fixtures.ts';

const web = rollout({ steps: weights(10, 50) });
const asText = (plan) => renderPlans([plan], (_, each) => each).join('\n');

test('a plan says what holds the update, where it waits for whom, and what it assumed', async () => {
  const rules = policy({ ...approval(10), freezes: [weekend], override: { groups: ['on-call'] } });
  const text = asText(await planWith({ now: SATURDAY, replicas: { min: 9, max: 10 } }, web, rules));
  expect(text).toMatch(/setWeight 10 .*\n {2}▸ {2}waits for approval, at 10s\n.*setWeight 50/);
  for (const sentence of [
    'plus the rest of the freeze and 1 wait for approval.',
    '! It is held now by the freeze "Weekend" of RolloutPolicy "prod", until 2031-01-06T08:00:00Z. A member of "on-call" may override that.',
    '! It waits before step 2 for 1 approval from "leads" to go above 10%, under RolloutPolicy "prod".',
    'The freeze is assumed to end',
    'Approval is assumed to be given at once.',
  ])
    expect(text).toContain(sentence);
  expect(asText(await planWith({ now: SATURDAY, replicas: { min: 3, max: 10 } }, web, rules))).toContain(
    'At 3 replicas, it waits before step 1.',
  );
});

test("a policy's words stay text", async () => {
  const hostile = '<img>`@team\x1b"[a](b)';
  const plan = await planWith({}, web, policy({ freezes: [{ reason: hostile }], approval: { groups: [hostile] } }));
  const markdown = renderMarkdown([plan]).join('\n');
  expect(asText(plan)).not.toContain('\x1b');
  expect(markdown).toContain('@team');
  expect(markdown.replaceAll(/`[^`]*`/g, '')).not.toMatch(/<img>|@team|\[a\]/);
  expect(renderPage([{ plan, frames: [] }])).toMatch(/held now by the freeze &#34;&#60;img&#62;/);
});
