// A Rollout with subscriptions on the embedded cluster. The sender only takes note.

import { CONFIG_MAP, ROLLOUT } from '../../src/api/kinds.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { notifyingBy } from '../../src/controllers/notifications/notifications.ts';
import { CONFIG_MAP_NAME } from '../../src/notifications/config.ts';
import { Undelivered } from '../../src/notifications/courier.ts';
import { NOTIFIED } from '../../src/notifications/notified.ts';
import { template } from '../core/fixtures.ts';
import { dataOf } from '../notifications/harness.ts';
import { Stage } from './analysis/stage.ts';

export const HOOK = { 'service.webhook.hook': { url: '$url' } };
export const PAUSED = { 'trigger.on-wait': [{ when: "rollout.status.phase == 'Paused'", send: ['rollout-paused'] }] };
export const busy = () => Promise.reject(new Undelivered('busy', { afterMs: 0 }));

export class Office extends Stage {
  readonly attempts: any[] = [];
  readonly arrived: any[] = [];
  readonly requests: string[] = [];
  answer: (order) => Promise<void> = async () => {};

  run({
    selfService = false,
    refuse = (_request: string) => false,
    after = (_request: string, _kill) => {},
    by = (sender) => sender,
    ...rest
  }: any = {}) {
    const send = async (order) => {
      const attempt = { ...order, ...order.variables, at: this.clock.now() };
      this.attempts.push(attempt);
      await this.answer(order);
      this.arrived.push(attempt);
    };
    const intercept = (method, [target, more], pass, kill) => {
      const request = `${method} ${(target.kind.kind ?? target.kind) + (JSON.stringify(more ?? '').includes(NOTIFIED) && !more.kind ? ' notified' : '')}`;
      this.requests.push(request);
      if (refuse(request)) return Promise.reject(new ApiError(403, 'no'));
      return method === 'watch' ? pass() : pass().finally(() => after(request, kill));
    };
    return this.start(
      {},
      { namespace: 'serin', intercept, ...rest, notifications: notifyingBy(by({ send }), selfService) },
    );
  }

  configure(keys: object, namespace = 'serin') {
    const ref = { kind: CONFIG_MAP, namespace, name: CONFIG_MAP_NAME };
    if (this.store.get(ref)) this.store.patch(ref, { data: dataOf(keys) });
    else
      this.store.create<any>(CONFIG_MAP, {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace, name: ref.name },
        data: dataOf(keys),
      });
  }

  deploy(subscriptions: Record<string, string>, namespace = 'shop') {
    const annotations = Object.fromEntries(
      Object.entries(subscriptions).map(([key, to]) => [`notifications.argoproj.io/subscribe.${key}`, to]),
    );
    const strategy = { canary: { steps: [{ setWeight: 50 }, { pause: {} }] } };
    const spec = { replicas: 2, selector: { matchLabels: { app: 'web' } }, template: template('v1'), strategy };
    this.store.create(ROLLOUT, {
      apiVersion: ROLLOUT.apiVersion,
      kind: 'Rollout',
      metadata: { name: 'web', namespace, annotations },
      spec,
    });
    return this.seconds(60);
  }

  get web() {
    return this.store.get<any>({ kind: ROLLOUT, namespace: 'shop', name: 'web' });
  }

  get record() {
    return this.web.status.serin.notifications;
  }

  get notified() {
    return Object.keys(JSON.parse(this.web.metadata.annotations[NOTIFIED] ?? '{}'));
  }

  edit(patch, subresource?) {
    this.store.patch({ kind: ROLLOUT, namespace: 'shop', name: 'web' }, patch, subresource);
    return this.seconds(60);
  }

  update(image: string) {
    return this.edit({ spec: { template: template(image) } });
  }

  promote() {
    return this.edit({ status: { pauseConditions: null } }, 'status');
  }

  failures() {
    return this.events().flatMap(({ reason, message }) => (reason === 'NotificationFailed' ? message : []));
  }
}

export async function open(keys: object | undefined, subscriptions: Record<string, string>, options?) {
  const office = new Office();
  if (keys) office.configure({ ...HOOK, ...keys });
  const kill = office.run(options);
  await office.deploy(subscriptions);
  return Object.assign(office, { kill });
}
