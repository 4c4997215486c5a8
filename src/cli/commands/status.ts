import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseSelector } from '../../notifications/selector.ts';
import { parseDuration } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { onCluster, parseWhole } from './verb.ts';

export function addStatus(program: Command, terminal: Terminal): void {
  const status = program
    .command('status')
    .summary('wait until a revision is Healthy, and fail if it will not be')
    .description(
      'Follows the revision that is current, or the one that --image or --revision names, until it is Healthy. ' +
        'Fails if it is aborted, Degraded, replaced or rolled back, or the time runs out.',
    )
    .argument('[rollout...]')
    .option('-l, --selector <labels>', 'the Rollouts with these labels, such as tier=web', checkSelector)
    .option('--image <image>', 'the revision with this IMAGE or CONTAINER=IMAGE; may be repeated', collectImages)
    .addOption(
      new Option('--revision <n>', 'the revision that has or had this number').argParser(parseWhole).conflicts('image'),
    )
    .addOption(
      new Option('--until <state>', 'with paused, also succeed at a pause that waits for a person').choices([
        'healthy',
        'paused',
      ]),
    )
    .addOption(new Option('-w, --watch').default(true).hideHelp())
    .option('--no-watch', 'print the status once; the same as --watch=false')
    .option('-t, --timeout <duration>', 'how long to wait, such as 10m; default: for ever', parseDuration)
    .hook('preAction', checkRollouts);
  onCluster(status, terminal, async () => (await import('../verbs/status.ts')).status);
}

function checkRollouts(command: Command): void {
  const { selector, revision } = command.opts();
  const names = command.args;
  if (names.length === 0 && !selector) throw new Error('Name a Rollout, or choose some by their labels with -l.');
  if (names.length > 0 && selector) throw new Error('Names cannot be used with -l. Give one or the other.');
  if (names.includes('')) throw new Error("A Rollout's name is empty. Check the variable that it came from.");
  if (revision && names.length !== 1)
    throw new Error('Each Rollout numbers its own revisions, so --revision takes one name. For several, use --image.');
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
