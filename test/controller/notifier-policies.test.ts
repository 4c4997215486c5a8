// The notifications about policies and commands, on the embedded cluster.

import { expect, test } from 'vitest';
import { ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { preview } from '../../src/notifications/courier.ts';
import { type Office, open } from './office.ts';

const rendered = (order) => preview({ ...order, secrets: {} }, 0).message;

function bind(office: Office, spec: object) {
  const { apiVersion, kind } = ROLLOUT_POLICY;
  office.store.create<any>(ROLLOUT_POLICY, { apiVersion, kind, metadata: { namespace: 'shop', name: 'prod' }, spec });
  return office.update('v2');
}

test('a freeze and an approval are each told of once, also across a restart, with the way to approve', async () => {
  const office = await open({}, { 'on-approval-required.hook': '', 'on-rollout-frozen.hook': '' });
  const until = new Date(office.clock.now() + 600_000).toISOString();
  await bind(office, { freezes: [{ reason: 'Sale', until }], approval: { groups: ['releasers'] } });
  office.kill();
  office.run();
  await office.seconds(900);
  expect(office.arrived.map(rendered)).toEqual([
    expect.stringMatching(
      /^Rollout shop\/web: Revision 2 waits at step 1 of 2, since it is held by the freeze "Sale" /,
    ),
    'Rollout shop/web waits for an approval. Revision 2 needs 1 approval from "releasers", under RolloutPolicy "shop/prod". ' +
      'To approve it, run `serin approve web -n shop`.',
  ]);
});

test('each command is sent once with its words, also several in one pass and two that are alike', async () => {
  const office = await open({}, { 'on-command-recorded.hook': '' });
  await bind(office, { approval: { groups: ['releasers'], count: 3 } });
  const { candidate } = office.web.status.serin.policy;
  const requests = ['ann', 'bob', 'dev', 'dev'].map((user) => ({
    command: 'approve',
    user,
    groups: user === 'dev' ? [] : ['releasers'],
    candidate,
  }));
  office.kill();
  // The controller checks names with a dry run, which only the cluster itself has.
  const kill = office.run({ cluster: office.cluster });
  await office.edit({ status: { serin: { requests } } }, 'status');
  kill();
  office.run({ cluster: office.cluster });
  await office.edit({ status: { abort: true } }, 'status');
  expect(office.arrived.map(rendered)).toEqual(
    [
      '"ann" approved revision 2 at step 1',
      '"bob" approved revision 2 at step 1',
      '"dev" approved revision 2 at step 1, which did not count',
      '"dev" approved revision 2 at step 1, which did not count',
      'a client that gave no verified name aborted revision 2 at step 1',
    ].map((words) => `Rollout shop/web was given a command. ${words}`),
  );
});
