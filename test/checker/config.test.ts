// Each rule about configuration fails for a history that breaks it, and passes the one that it was changed from.
import { expect, test } from 'vitest';
import { COPY, COPY_OF, POD_HASH } from '../../src/api/labels.ts';
import { Story } from './story.ts';

const reading = (name) => ({ spec: { containers: [{ image: 'v1', envFrom: [{ configMapRef: { name } }] }] } });

const configure = (story: Story, version) => story.others(() => story.write('ConfigMap', 'app', { data: { version } }));

function copy(story: Story, version, more = {}) {
  const metadata = { labels: { [COPY]: 'true' }, annotations: { [COPY_OF]: 'app' } };
  return story.write('ConfigMap', `app-${version}`, { metadata, immutable: true, data: { version }, ...more });
}

function revision(story: Story, hash, name, replicas = 0) {
  const metadata = { labels: { [POD_HASH]: hash }, ownerReferences: [{ name: 'web', controller: true }] };
  return story.write('ReplicaSet', hash, { metadata, spec: { replicas, template: reading(name) } });
}

/** The stable has a copy of the first content, and the second has just been applied. */
function changed() {
  const story = new Story({ steps: [{ setWeight: 10 }, { pause: {} }] });
  story.edit({ template: reading('app'), config: { configMaps: 'Snapshot' } });
  revision(copy(configure(story, '1'), '1'), 'v1', 'app-1', 10).status({ message: null });
  return configure(story.wait(60), '2');
}

const start = (story: Story) =>
  story.status({ currentPodHash: 'v2', currentStepIndex: 0, phase: 'Progressing', message: 'waiting' });
const started = () => start(copy(changed().wait(10), '2'));

test('an update by the book breaks nothing', () => {
  expect(revision(revision(started(), 'v2', 'app-2'), 'v2', 'app-2', 1).broken).toEqual([]);
});

test.for<[string, () => Story]>([
  ['content-changed', () => revision(started(), 'v1', 'app-2', 10)],
  ['content-changed', () => revision(started(), 'v1', 'app', 10)],
  ['original-named', () => revision(started(), 'v2', 'app')],
  ['copy-missing', () => revision(revision(started(), 'v2', 'app-2').remove('ConfigMap', 'app-2'), 'v2', 'app-2', 1)],
  ['copy-untrue', () => copy(changed(), '3')],
  ['copy-exposed', () => copy(changed(), '2', { immutable: false })],
  ['original-written', () => changed().write('ConfigMap', 'app', { data: { version: '1' } })],
  ['half-an-apply', () => start(copy(changed().wait(3), '2'))],
  [
    'started-without-config',
    () =>
      start(
        changed()
          .wait(10)
          .edit({ template: { metadata: { labels: { a: 'b' } } } })
          .remove('ConfigMap', 'app'),
      ),
  ],
  ['settled-too-soon', () => changed().status({ serin: { config: { settling: true } } })],
  ['abort-outrun', () => changed().command({ abort: true }).status({ abort: null })],
])('%s', ([rule, history]) => {
  expect(history().broken).toEqual([`10 ${rule}`]);
});

test('Serin may delete a copy that no revision names, and no other', () => {
  const deleting = (name) => {
    const story = started();
    story.checker.observe({ at: story.now, before: story.object('ConfigMap', name), bySerin: true });
    return story.broken;
  };
  expect([deleting('app-2'), deleting('app-1')]).toEqual([[], ['10 copy-deleted']]);
});

test('at rest, a change that has not started and a copy that is left over are gaps', () => {
  const story = copy(changed(), '2');
  const [{ detail } = { detail: '' }] = story.checker.gaps(story.now);
  expect(detail).toContain('the current revision has other content than is asked for');
  expect(detail).toContain('ConfigMap/app-2 is of no revision that remains');
});
