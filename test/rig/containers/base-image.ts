// A base for the Dockerfile's NODE argument that needs no registry.
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { baseImageFiles } from '../binaries.ts';
import type { Workshop } from './workshop.ts';

/**
 * Gives the name of an OCI layout with two platforms. That for amd64 has Node 26. That for arm64 has only the file
 * /platform, so a build fails if it runs anything there, even on a machine that could emulate it.
 */
export async function makeBaseImage(workshop: Workshop): Promise<string> {
  const name = `oci:${workshop.sandbox.path('base')}:node`;
  // The build's npm must reach the registry that this machine's does.
  const registry = await workshop.run(['npm', 'config', 'get', 'registry']);
  const env = ['PATH=/usr/local/bin:/usr/bin:/bin', 'SSL_CERT_FILE=/etc/ca.pem', 'NODE_EXTRA_CA_CERTS=/etc/ca.pem'];
  const config = [
    ...[...env, `npm_config_registry=${registry}`].map((variable) => `--env=${variable}`),
    // Node's own images have these two, and neither may be left in Serin's.
    '--entrypoint=["docker-entrypoint.sh"]',
    '--cmd=node',
  ];

  for (const arch of ['amd64', 'arm64']) {
    const root = workshop.sandbox.path(`base-${arch}`);
    mkdirSync(root);
    writeFileSync(join(root, 'platform'), `linux/${arch}`);
    if (arch === 'amd64') await addNode(workshop, root);
    const container = await workshop.buildah('from', 'scratch');
    await workshop.buildah('add', '--quiet', container, root, '/');
    await workshop.buildah('config', `--arch=${arch}`, ...config, container);
    await workshop.buildah('commit', '--quiet', '--rm', '--manifest=base', container);
  }
  await workshop.buildah('manifest', 'push', '--quiet', '--all', 'base', name);
  return name;
}

async function addNode(workshop: Workshop, root: string): Promise<void> {
  const from = await baseImageFiles();
  for (const folder of ['bin', 'etc', 'root', 'tmp', 'usr/bin', 'usr/local'])
    mkdirSync(join(root, folder), { recursive: true });
  chmodSync(join(root, 'tmp'), 0o1777);
  await workshop.run(['cp', '--archive', join(from, 'bin'), join(from, 'lib'), join(root, 'usr/local')]);
  await workshop.run(['cp', '--archive', join(from, 'x86_64-conda-linux-gnu/sysroot/lib64'), root]);
  symlinkSync('../usr/local/bin/bash', join(root, 'bin/sh'));
  symlinkSync('../local/bin/env', join(root, 'usr/bin/env'));

  const extra = process.env.NODE_EXTRA_CA_CERTS;
  writeFileSync(join(root, 'etc/ca.pem'), [...rootCertificates, extra ? readFileSync(extra, 'utf8') : ''].join('\n'));
}
