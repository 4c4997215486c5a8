// The rules for policies. Each story is told twice, and the two differ in one thing.
import { expect, test } from 'vitest';
import type { Gap } from './policies/grants.ts';
import { PAUSED, ROUTED, Story } from './story.ts';

const by = <T>(wrong: boolean, right: T, otherwise: T): T => (wrong ? otherwise : right);
const at = (seconds: number): string => new Date(seconds * 1000).toISOString();

const STEPS = [{ setWeight: 20 }, { setWeight: 50 }, { pause: {} }];
const FREEZE = { freezes: [{ reason: 'Incident' }], override: { groups: ['on-call'] } };
const APPROVAL = { approval: { groups: ['release'], count: 2, aboveWeight: 10 } };
const BY_LABEL = { ...FREEZE, selector: { matchLabels: { tier: 'production' } } };
const BINDING = { name: 'shop/rules' };

/** An update to v2 that has begun, and has no pods yet. */
class Bound extends Story {
  constructor(spec: object, canary: object = {}, nameGaps: Gap[] = []) {
    super({ steps: STEPS, ...canary }, { nameGaps });
    const metadata = { namespace: 'shop', labels: { tier: 'production' } };
    this.others(() => this.write('Rollout', 'web', { metadata }));
    this.policy(spec).next('v2');
  }

  policy(spec: object): this {
    return this.others(() => this.write('RolloutPolicy', 'rules', { metadata: { namespace: 'shop' }, spec }));
  }

  next(hash: string): this {
    return this.update(hash, 0, { serin: { policy: { candidate: `of ${hash}`, bindings: [BINDING] } } });
  }

  /** Somebody signs a command, which Serin takes off the requests and records as `recorded` says. */
  sign(request: any, recorded = [{ command: request.command, user: request.user }]): this {
    this.command({ serin: { requests: [{ candidate: 'of v2', ...request }] } });
    const { commands = [] } = (this.object('Rollout', 'web') as any).status.serin;
    return this.status({ serin: { requests: null, commands: [...commands, ...recorded] } });
  }

  approve(...users: string[]): this {
    for (const user of users) this.sign({ command: 'approve', user, groups: [user === 'eve' ? 'other' : 'release'] });
    return this;
  }

  override(group = 'on-call'): this {
    return this.sign({ command: 'override', user: 'dee', groups: [group] });
  }

  /** The status of an update that rests under a hold. */
  hold(message: string, binding: object): this {
    const serin = { policy: { bindings: [{ ...BINDING, ...binding }] } };
    return this.status({ ...PAUSED, pauseConditions: null, message, serin });
  }

  rest(): this {
    this.checker.expectRest(this.now);
    return this;
  }
}

const routed = (spec: object) => new Bound({}, ROUTED).grow('v2', 2).select('canary', 'v2').wait(5).policy(spec);
const frozen = (spec: object = FREEZE) => new Bound(spec).hold('Frozen: for an incident', { freeze: {} });
const awaiting = (spec: object) => new Bound(spec).hold('ApprovalRequired: by two', { approval: { awaited: true } });
const LATE = { phase: 'Degraded', conditions: [{ reason: 'ProgressDeadlineExceeded' }] };

// biome-ignore format: one case a row
test.each<[string, string, (wrong: boolean) => Story]>([
  ['a freeze stops pods, and not the ReplicaSet', '13 gain-in-freeze', (w) => new Bound(FREEZE).size('v2', by(w, 0, 1))],
  ['it stops traffic', '13 gain-in-freeze', (w) => routed(by<object>(w, {}, FREEZE)).weight(20)],
  ['it stops steps', '13 gain-in-freeze', (w) => new Bound(by<object>(w, {}, FREEZE)).status({ currentStepIndex: 1 })],
  ['it stops a full promotion', '13 gain-in-freeze', (w) => new Bound({}).grow('v2', 2).command({ promoteFull: true }).policy(by<object>(w, {}, FREEZE)).status({ stableRS: 'v2' })],
  ['it lets a candidate serve its share when N rises', '13 gain-in-freeze', (w) => routed({}).weight(by(w, 20, 10)).policy(FREEZE).edit({ replicas: 20 }).size('v2', 4)],
  ['it ends on time', '13 gain-in-freeze', (w) => new Bound({ freezes: [{ from: at(30), until: at(by(w, 60, 61)) }] }).size('v2', 1)],
  ['a schedule is in its time zone', '13 gain-in-freeze', (w) => new Bound({ freezes: [{ schedule: '30 5 * * *', duration: '2m', timeZone: by(w, 'UTC', 'Asia/Kolkata') }] }).size('v2', 1)],
  ['a policy binds once the watch has brought it', '13 gain-in-freeze', (w) => new Bound({}).lag(by(w, 'RolloutPolicy', 'Service')).policy(FREEZE).size('v2', 1)],
  ['it binds what its selector matches', '13 gain-in-freeze', (w) => new Bound({ ...FREEZE, selector: { matchLabels: { tier: by(w, 'test', 'production') } } }).size('v2', 1)],
  ['and what has lost those labels, until the selector changes', '13 gain-in-freeze', (w) => new Bound(BY_LABEL).others((story) => story.write('Rollout', 'web', { metadata: { labels: null } })).policy(by(w, { selector: { matchLabels: { tier: 'test' } } }, {})).size('v2', 1)],
  ['an override needs a member', '13 gain-in-freeze', (w) => new Bound(FREEZE).override(by(w, 'on-call', 'release')).size('v2', 1)],
  ['it is for one revision', '13 gain-in-freeze', (w) => new Bound(FREEZE).override().next(by(w, 'v2', 'v3')).size(by(w, 'v2', 'v3'), 1)],
  ['and for the policy as it was', '13 gain-in-freeze', (w) => (w ? new Bound(FREEZE).override().policy(APPROVAL) : new Bound(FREEZE).policy(APPROVAL).override()).size('v2', 1)],
  ['an invalid policy holds', '13 gain-while-unusable', (w) => new Bound({ approval: { ...APPROVAL.approval, count: by(w, 1, 0) } }).size('v2', 1)],
  ['so do policies that were never listed', '13 gain-while-unusable', (w) => Object.assign(new Bound({}), { delivered: { 'policies unlisted': by(w, 0, 1) } }).size('v2', 1)],
  ['pods count toward aboveWeight', '13 gain-unapproved', (w) => new Bound(APPROVAL).size('v2', by(w, 1, 2))],
  ['behind a router the weight does', '13 gain-unapproved', (w) => routed(APPROVAL).weight(by(w, 10, 11))],
  ['approvers are different people', '13 gain-unapproved', (w) => new Bound(APPROVAL).approve('ana', by(w, 'ben', 'ana')).size('v2', 2)],
  ['they are members', '13 gain-unapproved', (w) => new Bound(APPROVAL).approve('ana', by(w, 'ben', 'eve')).size('v2', 2)],
  ['their names are verified', '13 gain-unapproved', (w) => {
    const story = new Bound({ approval: { groups: ['release'] } }, {}, by(w, [], [{ from: 0, until: 1e6 }]));
    return story.sign({ command: 'approve', user: 'ana', groups: ['release'] }, [{ command: 'approve', user: by(w, 'ana', undefined) }]).size('v2', 1);
  }],
  ['they approve this revision', '13 gain-unapproved', (w) => new Bound(APPROVAL).next(by(w, 'v2', 'v3')).approve('ana', 'ben').size(by(w, 'v2', 'v3'), 2)],
  ['an abort ends approvals', '13 gain-unapproved', (w) => {
    const story = new Bound(APPROVAL).approve(...by(w, [], ['ana', 'ben'])).command({ abort: true });
    story.status({ phase: 'Degraded', abortedAt: story.time, serin: { cause: 'someone' } }).command({ abort: false });
    return story.status({ abortedAt: null }).approve(...by(w, ['ana', 'ben'], [])).size('v2', 2);
  }],
  ['so does an edit of the steps', '13 gain-unapproved', (w) => new Bound(APPROVAL).approve('ana', 'ben').edit({ strategy: { canary: { steps: by<object>(w, STEPS, [{ setWeight: 30 }]) } } }).status({ message: 'again' }).size('v2', 2)],
  ['the deadline does not run in a freeze', '7 early-deadline', (w) => new Bound(by<object>(w, {}, FREEZE)).wait(600).status(LATE)],
  ['an update goes on once the freeze has ended', '8 not-promoted', (w) => frozen({ freezes: [{ until: at(100) }] }).wait(by(w, 39, 40)).rest()],
  ['or once it is approved', '8 not-promoted', (w) => awaiting(APPROVAL).approve('ana', by(w, 'eve', 'ben')).rest()],
  ['it waits for no approval that its step does not need', '8 not-promoted', (w) => awaiting({ approval: { groups: ['release'], aboveWeight: by(w, 19, 20) } }).rest()],
  ['the stable follows N in a freeze', '8 not-frozen', (w) => frozen().edit({ replicas: 12 }).grow('v1', by(w, 12, 11)).rest()],
  ['a signed command is recorded', '13 misrecorded', (w) => new Bound({}).sign({ command: 'promote', user: 'eve' }, by(w, undefined, []))],
  ['only once', '13 misrecorded', (w) => new Bound({}).sign({ command: 'promote', user: 'eve' }, [{ command: 'promote', user: 'eve' }, { command: by(w, 'retry', 'promote'), user: undefined }])],
  ['the record is bounded', '13 record-unbounded', (w) => new Bound({}).approve(...Array(by(w, 30, 31)).fill('eve'))],
])('%s', (_, rule, tell) => {
  expect(tell(false).broken).toEqual([]);
  expect(tell(true).broken).toEqual([rule]);
});
