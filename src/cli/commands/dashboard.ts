import { type Command, Option } from 'commander';
import { parsePort, withConnection } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';

export function addDashboard(program: Command, terminal: Terminal): void {
  const command = program
    .command('dashboard')
    .description('watch and steer Rollouts in a browser')
    .option('-p, --port <n>', 'the port to listen on; 0 for any free one', parsePort, 3100)
    .option('--root-path <path>', 'the path under which the page is served', 'rollouts')
    .option('-n, --namespace <name>', 'the namespace to open with; default: all')
    .option('--read-only', 'refuse every command')
    .addOption(
      new Option('--embedded', 'show example applications on the embedded cluster, with no Kubernetes').conflicts([
        'auth',
        'kubeconfig',
        'context',
        'server',
      ]),
    )
    .optionsGroup('Serving other people:')
    .option('--address <ip>', 'where to listen; any but loopback needs --auth and --public-url', '127.0.0.1')
    .option('--public-url <url>', 'the scheme and host at which people reach the dashboard')
    .addOption(new Option('--auth <method>', 'how people sign in').choices(['token', 'oidc']))
    .option('--oidc-issuer-url <url>', 'the identity provider, as the API server knows it')
    .option('--oidc-client-id <id>', 'a client whose ID tokens the API server accepts')
    .option('--oidc-client-secret-file <file>', 'default: none, as for a public client')
    .option('--oidc-scopes <list>', 'besides openid; default: email,profile,groups,offline_access, where offered')
    .option('--tls-cert-file <file>', 'serve https; default: http, for a proxy that ends TLS')
    .option('--tls-private-key-file <file>', "that certificate's key");
  withConnection(command).action(async (options) =>
    (await import('../dashboard/run.ts')).runDashboardCommand(options, terminal),
  );
}
