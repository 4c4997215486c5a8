import { expect, test } from 'vitest';
import type { Rollout, Status } from './manifest.ts';
import { type Arrival, NOTIFIED, NotificationChecker } from './notifications.ts';

const PROGRESSING: Status = { phase: 'Progressing', stableRS: 'v1', currentPodHash: 'v2' };
const DEGRADED: Status = { ...PROGRESSING, phase: 'Degraded' };
const HEALTHY: Status = { phase: 'Healthy', stableRS: 'v1', currentPodHash: 'v1' };

/** Starts with an update that has just become `Degraded`. */
class Story {
  readonly checker = new NotificationChecker();
  rollout = { metadata: { name: 'web' }, status: PROGRESSING } as Rollout;

  constructor() {
    this.save({ status: DEGRADED });
  }

  save(change: Partial<Rollout>): this {
    const before = this.rollout;
    this.rollout = { ...before, ...change };
    this.checker.saved(before, this.rollout);
    return this;
  }

  send(arrival: Partial<Arrival> = {}): this {
    this.checker.arrived({ trigger: 'on-degraded', status: DEGRADED, sender: 'one', outcome: 'accepted', ...arrival });
    return this;
  }

  record(start = 'on-degraded'): this {
    return this.save({ metadata: { name: 'web', annotations: { [NOTIFIED]: `{"${start}:[0].x:slack:shop":1}` } } });
  }

  rest(): this {
    this.checker.expectDelivered(this.rollout);
    return this;
  }
}

const healthy = { trigger: 'on-healthy', status: HEALTHY };

// biome-ignore format: one case a row
test.each<[string, (story: Story) => unknown, string[]]>([
  ['sent and then recorded', (s) => s.send().record().rest(), []],
  ['never sent', (s) => s.rest(), ['lost']],
  ['not sent, since the condition has lapsed', (s) => s.save({ status: PROGRESSING }).rest(), ['lost']],
  ['sent once for a condition that came true twice', (s) => s.save({ status: PROGRESSING }).save({ status: DEGRADED }).send().rest(), ['lost']],
  ['an event that is never sent', (s) => s.send().save({ status: { ...DEGRADED, abortedAt: 'now' } }).rest(), ['lost']],
  ['refused', (s) => s.send({ outcome: 'refused' }).rest(), []],
  ['not sent, since its record was lost', (s) => [s.checker.recordLost(), s.rest()], []],
  ['recorded before it is sent', (s) => s.record(), ['recorded-unsent']],
  ['recorded though it was refused', (s) => s.send({ outcome: 'refused' }).record(), ['recorded-unsent']],
  ['recorded for another value of oncePer', (s) => s.save({ status: HEALTHY }).send(healthy).record('v2:on-healthy'), ['recorded-unsent']],
  ['sent for a status that was not saved', (s) => s.send({ status: { ...DEGRADED, message: 'other' } }), ['uncalled-for']],
  ['sent twice by one controller', (s) => s.send().send(), ['repeated']],
  ['sent twice for one value of oncePer', (s) => s.save({ status: HEALTHY }).send(healthy).save({ status: PROGRESSING }).save({ status: HEALTHY }).send(healthy), ['repeated']],
  ['sent again after a lost reply', (s) => s.send({ outcome: 'unanswered' }).send(), []],
  ['sent again by the next controller', (s) => s.send().send({ sender: 'two' }), []],
  ['sent again by a controller that starts at rest', (s) => s.send().rest().send({ sender: 'two' }), ['repeated']],
  ['left in the status', (s) => s.send().save({ status: { ...DEGRADED, serin: { notifications: {} } } }).rest(), ['pending-at-rest']],
])('a notification: %s', (_, tell, broken) => {
  const story = new Story();
  tell(story);
  expect(story.checker.complaints.map(({ rule }) => rule)).toEqual(broken);
});
