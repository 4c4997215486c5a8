// `npm run release`, run once in a clone of what is committed, and then each file that it makes.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { helm } from '../deploy/manifests.ts';
import { makeBaseImage } from '../rig/containers/base-image.ts';
import { Workshop, whyNoImages } from '../rig/containers/workshop.ts';
import { describeOnRig } from '../rig/index.ts';
import { deployed, HOME } from '../rig/installation.ts';

const ROOT = deployed('..');
const REPOSITORY = 'registry.test:5000/delivery/serin';
const PROGRAMS = ['buildah', 'skopeo', 'syft', 'helm'] as const;
const { version, dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const options = { installed: false, routerCrds: false, workloads: false, unavailable: whyNoImages([...PROGRAMS]) };

describeOnRig('a release', options, (rig) => {
  let workshop: Workshop;
  let clone: string;
  let base: string;

  const released = (name = '') => join(clone, 'release', name);
  const archive = () => released(`serin-image-${version}.tar`);
  const reference = () => readFileSync(released('image.txt'), 'utf8').trim();
  const inspect = async (...args) => JSON.parse(await workshop.run(['skopeo', 'inspect', ...args]));
  const leftovers = () => readdirSync(rig.sandbox.path('tmp')).filter((name) => name.startsWith('serin-release-'));

  /** A later flag replaces an earlier one. */
  const flags = (...more: string[]) => [`--repository=${REPOSITORY}`, `--base=${base}`, ...more];
  const release = (...more: string[]) => workshop.run(['npm', 'run', '-s', 'release', '--', ...flags(...more)], clone);

  /** What a run in another folder says, once it has failed and left nothing behind. */
  async function refusalOf(run: Promise<string>): Promise<string> {
    const { code, stderr } = await run.catch((error) => error);
    expect([code, existsSync(join(clone, 'refused')), leftovers()]).toEqual([1, false, []]);
    return stderr;
  }

  beforeAll(async () => {
    workshop = await Workshop.open(rig.sandbox, [...PROGRAMS]);
    base = await makeBaseImage(workshop);
    clone = rig.sandbox.path('clone');
    await workshop.run(['git', 'clone', '--quiet', ROOT, clone]);
    symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
    writeFileSync(join(clone, 'deploy/chart/untracked.txt'), 'Not for release');
    await release(`--tag=v${version}`);
  }, 900_000);

  test('has these files, each with its checksum, and leaves the checkout as it was', async () => {
    const files = [
      'crds.yaml',
      'image.txt',
      ...['cluster', 'grant', 'namespaced', 'policies'].map((name) => `install-${name}.yaml`),
      ...['image-amd64', 'image-arm64', 'npm'].map((name) => `sbom-${name}.cdx.json`),
      `serin-${version}.tgz`,
      `serin-chart-${version}.tgz`,
      `serin-image-${version}.tar`,
    ];
    expect(readdirSync(released()).sort()).toEqual(['SHA256SUMS', ...files]);
    const checked = await workshop.run(['sha256sum', '--check', '--strict', 'SHA256SUMS'], released());
    expect(checked.split('\n')).toEqual(files.map((name) => `${name}: OK`));
    expect(await workshop.run(['git', 'diff', 'HEAD'], clone)).toBe('');
    expect(leftovers()).toEqual([]);
  });

  describe('has an image', () => {
    let copy: string;

    // These are the flags with which docs/contributing/releasing.md pushes it.
    beforeAll(async () => {
      copy = `oci:${rig.sandbox.path('copy')}:${version}`;
      const digestFile = `--digestfile=${rig.sandbox.path('digest')}`;
      await workshop.run([
        'skopeo',
        'copy',
        '--all',
        '--preserve-digests',
        digestFile,
        `oci-archive:${archive()}`,
        copy,
      ]);
    });

    test('whose copy has the digest that image.txt names', () => {
      expect(reference()).toBe(`${REPOSITORY}:${version}@${readFileSync(rig.sandbox.path('digest'), 'utf8')}`);
    });

    test("for two platforms, with the same layers over each one's own base", async () => {
      const { manifests } = await inspect('--raw', copy);
      expect(manifests.map(({ platform }) => `${platform.os}/${platform.architecture}`)).toEqual([
        'linux/amd64',
        'linux/arm64',
      ]);
      const revision = await workshop.run(['git', 'rev-parse', 'HEAD'], clone);
      const added: string[][] = [];
      for (const architecture of ['amd64', 'arm64']) {
        const configOf = (image) => inspect(`--override-arch=${architecture}`, '--config', image);
        const { rootfs, ...image } = await configOf(copy);
        const [first, ...others] = rootfs.diff_ids;
        expect([first]).toEqual((await configOf(base)).rootfs.diff_ids);
        added.push(others);
        const Labels = { 'org.opencontainers.image.version': version, 'org.opencontainers.image.revision': revision };
        expect(image).toMatchObject({ architecture, config: { User: '1000:1000', Labels } });
      }
      expect(added[0]).not.toEqual([]);
      expect(added[1]).toEqual(added[0]);
    });

    test('that runs on amd64', async () => {
      const container = await workshop.buildah('from', '--quiet', copy);
      expect(await workshop.buildah('run', container, 'serin', '--version')).toBe(version);
    });
  });

  async function imagesInCluster(): Promise<string[]> {
    const { items } = await rig.cluster.request('GET', `/apis/apps/v1/namespaces/${HOME}/deployments`);
    return items.map(({ spec }) => spec.template.spec.containers[0].image);
  }

  test('has a chart that installs with no values, and holds no untracked file', async () => {
    const chart = released(`serin-chart-${version}.tgz`);
    const place = [`--namespace=${HOME}`, `--kubeconfig=${rig.kubeconfig}`];
    await helm('install', 'serin', chart, ...place);
    expect(await imagesInCluster()).toEqual([`${REPOSITORY}:${version}`]);
    await helm('uninstall', 'serin', ...place);
    expect(await workshop.run(['tar', '-tzf', chart])).not.toContain('untracked');
  });

  test('has install files that the API server takes, and that name the image by its digest', async () => {
    const apply = (name, ...more) => rig.kubectl('apply', '-f', released(name), ...more);
    for (const name of ['install-cluster.yaml', 'install-namespaced.yaml']) {
      await rig.kubectl('delete', 'deployments', '--all', '-n', HOME);
      await apply(name);
      expect(await imagesInCluster()).toEqual([reference()]);
    }
    expect(await apply('crds.yaml')).toContain('rollouts.argoproj.io');
    expect(await apply('install-policies.yaml')).toContain('validatingadmissionpolicybinding');
    expect(await apply('install-grant.yaml', '-n', await rig.namespace())).toMatch(/^rolebinding\S+ created$/m);
  });

  test('has an npm package that installs and runs, with its page and its types', async () => {
    const project = rig.sandbox.path('project');
    mkdirSync(project);
    rig.sandbox.write('project/package.json', { private: true });
    await workshop.run(['npm', 'install', '--no-audit', '--prefer-offline', released(`serin-${version}.tgz`)], project);
    const serin = join(project, 'node_modules/.bin/serin');
    expect(await workshop.run([serin, 'plan', join(ROOT, 'examples/basic-canary.yaml')])).toMatch(/canary/i);
    expect(readdirSync(join(project, 'node_modules/serin/dist'), { recursive: true })).toEqual(
      expect.arrayContaining(['page/main.js', 'plugins/index.d.ts']),
    );
  });

  test.each([
    ['image-amd64', { npm: true, react: false }],
    ['image-arm64', { npm: false, react: false }],
    ['npm', { npm: false, react: true }],
  ])('lists every dependency at its locked version in the bill of materials for %s', (name, others) => {
    const { bomFormat, metadata, components } = JSON.parse(readFileSync(released(`sbom-${name}.cdx.json`), 'utf8'));
    const { packages } = JSON.parse(readFileSync(join(clone, 'package-lock.json'), 'utf8'));
    const listed: string[] = components.map(({ purl = '' }) => decodeURIComponent(purl));
    expect(bomFormat).toBe('CycloneDX');
    expect(metadata.component).toMatchObject({ name: name === 'npm' ? 'serin' : REPOSITORY, version });
    for (const each of Object.keys(dependencies))
      expect(listed).toContain(`pkg:npm/${each}@${packages[`node_modules/${each}`].version}`);
    // Only the base for amd64 has npm, and React is in the image only as part of a bundle.
    const has = (each) => listed.some((purl) => purl.startsWith(`pkg:npm/${each}@`));
    expect({ npm: has('npm'), react: has('react') }).toEqual(others);
  });

  describe('is refused', () => {
    test.each([
      ['--repository=registry.test/serin:1', 'with no tag'],
      ['--repository=serin', 'Give a host and a path'],
      ['--tag=v99.0.0', 'the Git tag is v99.0.0'],
      ['--out=release', 'is not empty'],
    ])('with %s', async (flag, message) => {
      expect(await refusalOf(release('--out=refused', flag))).toContain(message);
    });

    test('with a change that is not committed', async () => {
      appendFileSync(join(clone, 'LICENSE'), '\n');
      onTestFinished(async () => void (await workshop.run(['git', 'checkout', 'LICENSE'], clone)));
      expect(await refusalOf(release('--out=refused'))).toContain('Commit or undo the changes to:\nLICENSE');
    });

    test('with a base for one platform', async () => {
      const single = `oci:${rig.sandbox.path('single')}:node`;
      await workshop.run(['skopeo', '--override-arch=arm64', 'copy', base, single]);
      expect(await refusalOf(release('--out=refused', `--base=${single}`))).toContain('Name a multi-platform image');
    });

    test('with the name of every program that is missing', async () => {
      const command = [process.execPath, '--import=tsx', 'scripts/release.ts', ...flags('--out=refused')];
      const message = await refusalOf(workshop.run(['env', `PATH=${rig.sandbox.path('bin')}`, ...command], clone));
      expect(message.match(/(?<=^ {2})\w+/gm)).toEqual(['git', 'tar', 'npm']);
    });

    test("if one platform's image was built on the other's base", async () => {
      const wrong = rig.sandbox.path('wrong.tar');
      for (const architecture of ['amd64', 'arm64']) {
        const container = await workshop.buildah('from', '--quiet', '--arch=amd64', base);
        await workshop.buildah('config', `--arch=${architecture}`, container);
        await workshop.buildah('commit', '--quiet', '--rm', '--manifest=wrong', container);
      }
      await workshop.buildah('manifest', 'push', '--quiet', '--all', 'wrong', `oci-archive:${wrong}`);
      const script = `(await import('./scripts/release/base.ts')).checkBuiltOn('${base}', '${wrong}')`;
      const check = workshop.run([process.execPath, '--import=tsx', '--input-type=module', '--eval', script], clone);
      expect(await refusalOf(check)).toContain('The image for arm64 does not start with the layers');
    });
  });
});
