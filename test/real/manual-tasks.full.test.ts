// The Tasks pages, with their manifests, commands and output.
import { once } from 'node:events';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { blocksOf, PAGES } from '../docs/pages.ts';
import { describeOnRig } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';
import { SERIN } from '../suite/program.ts';
import { followPage, READERS } from './helpers/manual.ts';

const manifestOf = (page) => blocksOf(`docs/tasks/${page}.md`).find(({ language }) => language === 'yaml').text;
const applied = (page, name) =>
  `cat > web.yaml <<'END'\n${manifestOf(page)}END\nkubectl apply -f web.yaml\nserin status ${name}`;
const DEPLOYMENT = applied('pipeline', 'deployment/web');
const ANNOTATION = manifestOf('helm').replace('metadata:\n', '').replaceAll('\n', '\\n');

/** What each page assumes. */
const GIVEN = {
  pipeline: 'ln -s "$(type -P true)" smoke-test',
  helm: `helm create chart && sed -i '0,/^metadata:$/s#^metadata:$#&\\n${ANNOTATION}#' chart/templates/deployment.yaml`,
  router: DEPLOYMENT,
  analysis: DEPLOYMENT,
  configuration: '',
  'statefulsets-and-daemonsets': '',
  policies: DEPLOYMENT,
  'backup-and-restore': `${applied('configuration', 'web')}
    sed -i s/1.27/1.28/ web.yaml && kubectl apply -f web.yaml && serin status web --until paused`,
  leave: DEPLOYMENT,
  production: '',
};

test('every task that has commands to run is here', () => {
  const runnable = PAGES.filter(
    (page) => page.startsWith('docs/tasks/') && blocksOf(page).some(({ language }) => language === 'sh'),
  );
  expect(runnable.sort()).toEqual(
    Object.keys(GIVEN)
      .map((name) => `docs/tasks/${name}.md`)
      .sort(),
  );
});

describeOnRig('the task', { routerCrds: ['HTTPRoute'], people: READERS, concurrent: true }, (rig) => {
  /** Stands in for a Prometheus that has seen a bad release. */
  const prometheus = createServer((_, response) =>
    response.end(
      JSON.stringify({
        status: 'success',
        data: { resultType: 'vector', result: [{ metric: {}, value: [0, '0.9786'] }] },
      }),
    ),
  );
  beforeAll(async () => {
    rig.startController();
    await once(prometheus.listen(0, '127.0.0.1'), 'listening');
    mkdirSync(rig.sandbox.path('bin'));
    chmodSync(rig.sandbox.write('bin/serin', `#!/bin/sh\nexec '${process.execPath}' '${SERIN[0]}' "$@"\n`), 0o755);
  });
  afterAll(() => prometheus.close());

  test.for(Object.entries(GIVEN))('%s goes as its page says', { timeout: 400_000 }, async ([name, given]) => {
    const namespace = name === 'policies' ? 'shop' : name;
    const folder = rig.sandbox.path(name);
    await rig.kubectl('create', 'namespace', namespace);
    mkdirSync(folder);
    symlinkSync(deployed(''), `${folder}/deploy`);
    const adapt = (text) => text.replace('prometheus.monitoring:9090', `127.0.0.1:${prometheus.address().port}`);
    await followPage(rig, `docs/tasks/${name}.md`, { folder, namespace, given, adapt });
  });
});
