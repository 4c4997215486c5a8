import type { Scenario } from '../vocabulary.ts';
import { abortedTo, claim, has, healthyOn, pause, pausedAt, times } from '../vocabulary.ts';

const counter = (config = {}) => ({ plugin: { name: 'test/counter', config } });
const endless = counter({ calls: 1000 });
const base = { replicas: 2, podsStartIn: 5 };

/** Each as `1 Run Successful`. */
const entries = (...wanted: string[]) => ({
  canary: {
    stepPluginStatuses: claim<any[] | undefined>(
      wanted.join(', '),
      (all = []) => all.map(({ index, operation, phase }) => `${index} ${operation} ${phase}`).join() === wanted.join(),
    ),
  },
});

export const pluginSteps: Scenario[] = [
  {
    name: 'a plugin step starts once the weight is in place, and is called with its state until it succeeds',
    ...base,
    routers: ['gateway'],
    canary: { steps: [{ setWeight: 50 }, counter({ calls: 3 }), pause] },
    script: [
      { always: { status: entries() }, until: { share: { v2: 50 } } },
      { deploy: 'v2' },
      { expect: { message: 'waiting at step 2, where step plugin "test/counter" is Running: call 1' } },
      pausedAt(2, {
        status: { canary: { stepPluginStatuses: [{ phase: 'Successful', executions: 3, status: { call: 3 } }] } },
        events: times(1, /^Normal StepPluginSuccessful/),
      }),
    ],
  },
  {
    name: 'a failed plugin step aborts and says why, and the steps before it are undone, last first',
    ...base,
    canary: { steps: [counter(), counter(), counter({ outcome: 'Failed' })] },
    script: [
      { deploy: 'v2' },
      abortedTo('v1', {
        message: /^RolloutAborted: Rollout aborted update to revision 2: step plugin "test\/counter" is Failed: call 1/,
        status: entries(
          '0 Run Successful',
          '1 Run Successful',
          '2 Run Failed',
          '1 Abort Successful',
          '0 Abort Successful',
        ),
        events: has(/^Warning StepPluginFailed/),
      }),
    ],
  },
  {
    name: 'a plugin step runs anew after a retry, and one that a person promotes past is terminated',
    ...base,
    canary: { steps: [counter(), endless] },
    script: [
      { deploy: 'v2' },
      { expect: { status: entries('0 Run Successful', '1 Run Running') } },
      'abort',
      abortedTo('v1', {
        status: entries('0 Run Successful', '1 Run Running', '1 Abort Successful', '0 Abort Successful'),
      }),
      'retry',
      { expect: { status: entries('0 Run Successful', '1 Run Running') } },
      'promote',
      healthyOn('v2', { status: entries('0 Run Successful', '1 Run Running', '1 Terminate Successful') }),
    ],
  },
  {
    name: 'a disabled plugin step is skipped, with a warning',
    ...base,
    canary: { steps: [{ plugin: { name: 'test/off' } }, pause] },
    script: [
      { deploy: 'v2' },
      pausedAt(1, {
        status: { canary: { stepPluginStatuses: [{ index: 0, disabled: true }] } },
        events: times(1, /^Warning StepPluginDisabled/),
      }),
    ],
  },
  {
    name: 'a step whose plugin is not installed holds the update and says why, and an abort still works',
    ...base,
    canary: { steps: [{ setWeight: 50 }, pause] },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { editCanary: { steps: [{ setWeight: 50 }, { plugin: { name: 'test/binary' } }] } },
      {
        expect: {
          message: /^InvalidSpec: .*steps\[1\]\.plugin: .*"test\/binary" is not installed: .*not an ES module/,
        },
      },
      { stays: { step: 0, stable: 'v1' }, for: 10, because: 'a gate that cannot run is not skipped' },
      'abort',
      { expect: { aborted: true, pods: { v1: 2, v2: 0 } } },
      { editCanary: { steps: [{ setWeight: 50 }, pause] } },
      'retry',
      pausedAt(1),
    ],
  },
];
