import { type Command, Option } from 'commander';
import { parsePort, withConnection } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';

export function addDashboard(program: Command, terminal: Terminal): void {
  const command = program
    .command('dashboard')
    .summary('watch and steer Rollouts in a browser')
    .description(
      "Serves a page for watching and steering Rollouts. Without --auth it listens only on this machine, and acts with your kubeconfig's rights. " +
        'With --auth, each visitor signs in and acts with their own.',
    )
    .option('-p, --port <n>', 'the port to listen on; 0 for any free one', parsePort, 3100)
    .option('--root-path <path>', 'the path under which everything but /healthz is served; / for none', 'rollouts')
    .option(
      '-n, --namespace <name>',
      'the namespace that the page opens with; visitors can still choose others; default: all',
    )
    .option('--read-only', "refuse every command, whatever the visitor's rights")
    .addOption(
      new Option('--embedded', 'run a demo that needs no cluster, with simulated pods and measurements').conflicts([
        'auth',
        'kubeconfig',
        'context',
        'server',
      ]),
    )
    .optionsGroup('Serving other people:')
    .option('--address <ip>', 'the address to listen on; any but loopback needs --auth and --public-url', '127.0.0.1')
    .option(
      '--public-url <url>',
      'the scheme and host that people type, such as https://rollouts.example.com; any but loopback needs https and --auth',
    )
    .addOption(
      new Option(
        '--auth <method>',
        'how people sign in: by pasting a Kubernetes token, or through your identity provider; default: no sign-in',
      ).choices(['token', 'oidc']),
    )
    .option('--oidc-issuer-url <url>', "the identity provider's URL, as the API server has it; --auth oidc needs it")
    .option('--oidc-client-id <id>', 'a client whose ID tokens the API server accepts; --auth oidc needs it')
    .option(
      '--oidc-client-secret-file <file>',
      "a file with the client's secret, which is sent by HTTP Basic; default: none, as for a public client",
    )
    .option(
      '--oidc-scopes <list>',
      'the scopes to ask for besides openid; default: those of email,profile,groups,offline_access that the provider offers',
    )
    .option(
      '--tls-cert-file <file>',
      'serve https with this certificate; default: http, for a proxy that ends TLS and passes the Host header on',
    )
    .option('--tls-private-key-file <file>', 'the private key for --tls-cert-file');
  withConnection(command).action(async (options) =>
    (await import('../dashboard/run.ts')).runDashboardCommand(options, terminal),
  );
}
