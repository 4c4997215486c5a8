import { type Command, InvalidArgumentError, Option } from 'commander';
import { ROLLOUT } from '../../api/kinds.ts';
import { parseSelector } from '../../notifications/selector.ts';
import { parseDuration } from '../flags/connection.ts';
import { kindFor, withKind } from '../flags/names.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { onCluster, parseWhole } from './verb.ts';

export function addStatus(program: Command, terminal: Terminal): void {
  const status = program
    .command('status')
    .summary('wait until a revision is Healthy, and fail if it will not be')
    .description(
      'Follows the revision that is current, or the one that --image or --revision names, until it is Healthy. ' +
        'Fails if it is aborted, Degraded, replaced or rolled back, or the time runs out. Of several Rollouts, it waits for all.',
    )
    .argument('[rollout...]')
    .option(
      '-l, --selector <labels>',
      'follow the Rollouts that have these labels now, such as tier=web; no match is an error',
      checkSelector,
    )
    .option(
      '--image <image>',
      'follow the latest revision with exactly this IMAGE or CONTAINER=IMAGE; if repeated, with all of them',
      collectImages,
    )
    .addOption(
      new Option('--revision <n>', 'follow the revision that has this number, or had it before a rollback')
        .argParser(parseWhole)
        .conflicts('image'),
    )
    .addOption(
      new Option(
        '--until <state>',
        'with paused, also succeed at a pause step with no duration, or a blue-green preview that waits for a person',
      ).choices(['healthy', 'paused']),
    )
    .addOption(new Option('-w, --watch', 'wait for the outcome').default(true).hideHelp())
    .option('--no-watch', 'look once, as --watch=false does; an update under way then fails only with --until')
    .option('-t, --timeout <duration>', 'how long to wait, such as 10m; default: for ever', parseDuration)
    .hook('preAction', checkRollouts);
  onCluster(status, terminal, async () => (await import('../verbs/status.ts')).status);
}

function checkRollouts(command: Command): void {
  const { selector, revision } = command.opts();
  const names = namesGiven(command);
  command.processedArgs[0] = names;
  if (names.length === 0 && !selector) throw new Error('Name a Rollout, or choose some by their labels with -l.');
  if (names.length > 0 && selector) throw new Error('Names cannot be used with -l. Give one or the other.');
  if (names.includes('')) throw new Error("A Rollout's name is empty. Check the variable that it came from.");
  if (revision && names.length !== 1)
    throw new Error('Each Rollout numbers its own revisions, so --revision takes one name. For several, use --image.');
}

/** No name can go with -l, and only one with --revision, so a word such as `rollout` that is one too many is the kind. */
function namesGiven(command: Command): string[] {
  const { selector, revision } = command.opts();
  const [first, ...rest] = command.args;
  const kind = kindFor(command.registeredArguments[0], first);
  if (selector && kind === ROLLOUT) return rest;
  return revision && kind && rest.length > 0 ? rest.map((name) => withKind(kind, name)) : command.args;
}

/** An empty one, as from a variable that is not set, would match every Rollout. */
function checkSelector(text: string): string {
  try {
    if (parseSelector(text).matchExpressions?.length) return text;
  } catch {
    // The message below serves for both.
  }
  throw new InvalidArgumentError('Use a label selector, such as tier=web or "tier in (a,b)".');
}

/** What cannot be an image, such as `web:` from a variable that is not set, would be awaited for ever. */
function collectImages(text: string, earlier: string[] = []): string[] {
  if (/^([^\s=]+=)?[^\s=:@][^\s=]*(?<![:@/])$/.test(text)) return [...earlier, text];
  throw new InvalidArgumentError('Use an image as the template has it, such as web:2, or CONTAINER=IMAGE.');
}
