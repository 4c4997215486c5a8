import { type Command, InvalidArgumentError, Option } from 'commander';
import { durationMs } from '../../api/duration.ts';
import type { ConnectOptions } from '../../cluster/kube/connect.ts';

export type ConnectionFlags = ConnectOptions;

const LAST_PORT = 65_535;

const USUAL = [
  ['-n, --namespace <name>', "the namespace to work in; default: the context's"],
  ['--context <name>', "the kubeconfig's context; default: its current one"],
  ['--kubeconfig <file>', "the kubeconfig to read; default: $KUBECONFIG, ~/.kube/config, or the pod's service account"],
] as const;

/** They work as in kubectl, and would bury a command's own flags if each were listed. */
const RARE = [
  ['-s, --server <url>', "the API server's address"],
  ['--cluster <name>', "the kubeconfig's cluster to use"],
  ['--user <name>', "the kubeconfig's user to use"],
  ['--token <token>', "a bearer token, in place of the kubeconfig's credentials"],
  ['--client-certificate <file>', "a client certificate, in place of the kubeconfig's credentials"],
  ['--client-key <file>', "the client certificate's key"],
  ['--certificate-authority <file>', "the authority that signed the API server's certificate"],
  ['--tls-server-name <name>', "the name to expect in the API server's certificate"],
  ['--insecure-skip-tls-verify', "do not check the API server's certificate"],
  ['--as <user>', 'a user to act as'],
  ['--as-uid <uid>', 'a uid to act as'],
] as const;

/** Accepted so that scripts need no change. */
const IGNORED = ['--cache-dir <folder>', '--disable-compression', '--loglevel <level>', '-v, --kloglevel <level>'];

/** Adds kubectl's connection flags, but for any that the command has already. `connect` takes the parsed options. */
export function withConnection(command: Command): Command {
  for (const option of connectionOptions())
    if (!command.options.some(({ long }) => long === option.long)) command.addOption(option);
  return command.addHelpText(
    'after',
    "\nkubectl's other connection flags work too, such as --server, --token and --as.",
  );
}

/** For a command that needs no cluster, since a script may pass the same flags to every command. */
export function ignoringConnection(command: Command): Command {
  for (const option of connectionOptions()) command.addOption(option.hideHelp());
  return command;
}

export function connectionOptions(): Option[] {
  return [
    ...USUAL.map(([flags, description]) => new Option(flags, description).helpGroup('Cluster:')),
    ...RARE.map(([flags, description]) => new Option(flags, description).hideHelp()),
    new Option('--as-group <group>', 'a group to act as; may be repeated').argParser(collect).hideHelp(),
    new Option('--request-timeout <duration>', 'how long to wait for each request; default: 30s')
      .argParser(parseDuration)
      .hideHelp(),
    ...IGNORED.map((flags) => new Option(flags, 'accepted for existing scripts, and has no effect').hideHelp()),
  ];
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** In milliseconds. */
export function parseDuration(text: string): number {
  const ms = durationMs(text);
  if (ms === undefined) throw new InvalidArgumentError('Use a duration such as 30s, 5m or 1h30m.');
  return ms;
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= LAST_PORT) return Number(text);
  throw new InvalidArgumentError(`Use a whole number from 0 to ${LAST_PORT}.`);
}
