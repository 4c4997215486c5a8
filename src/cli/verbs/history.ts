import { describeCommand } from '../../api/commands.ts';
import type { RecordedCommand } from '../../api/schema/policy-record.ts';
import { KeyReader } from '../../operate/config/changes.ts';
import { type Change, type HistoryEntry, historyOf } from '../../operate/history.ts';
import { readRevisions } from '../../operate/read.ts';
import { commandsOf } from '../../operate/view/rollout.ts';
import { printable } from '../terminal/text.ts';
import { configLines } from './history-config.ts';
import { fullName, type Look, span, table } from './look.ts';
import type { Session } from './session.ts';
import { styleOf } from './tree.ts';

/** `-o json` has the whole of it. */
const LONGEST_VALUE = 120;

interface History {
  name: string;
  namespace: string;
  revisions: HistoryEntry[];
  /** Oldest first. */
  commands?: RecordedCommand[];
}

export async function history(session: Session, argument: string): Promise<void> {
  const ref = await session.rollout(argument);
  const objects = await readRevisions(session.cluster, ref);
  const data = {
    name: ref.name,
    namespace: ref.namespace,
    revisions: await new KeyReader(session.cluster).withKeys(objects.subject, historyOf(objects)),
    commands: commandsOf(objects.subject),
  };
  session.print(data, (look) => renderHistory(data, look));
}

export function renderHistory(history: History, look: Look): string[] {
  const entries = history.revisions.flatMap((entry) => ['', heading(entry, look), ...body(entry, look)]);
  const revisions = entries.length > 0 ? entries : ['', 'It has no revisions yet.'];
  return [fullName(history, look), ...revisions, ...commandLines(history.commands ?? [], look)];
}

/** Newest first, as the revisions are. */
function commandLines(commands: RecordedCommand[], { paint }: Look): string[] {
  const lines = commands.map((each) => `  ${paint('dim', printable(each.at))}  ${printable(describeCommand(each))}`);
  return lines.length > 0 ? ['', paint('bold', 'Commands'), ...lines.reverse()] : [];
}

function heading(entry: HistoryEntry, look: Look): string {
  const { number, formerNumbers, roles, outcome, replicaSet, createdAt, startedAt } = entry;
  const { paint } = look;
  const returned = `a return to revision ${formerNumbers.join(' and ')}${startedAt ? `, ${span(startedAt, look)} ago` : ''}`;
  const age = formerNumbers.length > 0 ? returned : `created ${span(createdAt, look)} ago`;
  return [
    paint('bold', `Revision ${number}`),
    ...(roles.length > 0 ? [paint(styleOf(roles) ?? 'dim', roles.join(', '))] : []),
    ...(outcome ? [paint(outcome === 'aborted' ? 'red' : 'dim', outcome)] : []),
    paint('dim', `${printable(replicaSet)}, ${age}`),
  ].join('  ');
}

function body({ changeCause, previous, changes, config = [], images }: HistoryEntry, look: Look): string[] {
  const cause = changeCause ? [`  Cause: ${shortened(changeCause)}`] : [];
  if (previous === undefined) return [...cause, `  The oldest that is kept, with ${printable(images.join(', '))}`];
  if (changes.length + config.length === 0) return [...cause, `  The same template as revision ${previous}`];
  return [
    ...cause,
    ...table(changes.map((change) => changeCells(change, look))),
    ...config.flatMap((each) => configLines(each, look)),
  ];
}

function changeCells({ path, before, after }: Change, { paint }: Look): string[] {
  const [from, to] = [paint('red', shortened(before)), paint('green', shortened(after))];
  if (before === undefined) return [`  ${paint('green', '+')} ${printable(path)}`, to];
  if (after === undefined) return [`  ${paint('red', '-')} ${printable(path)}`, from];
  return [`  ${paint('yellow', '~')} ${printable(path)}`, `${from} → ${to}`];
}

function shortened(value = ''): string {
  return printable(value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE - 1)}…` : value || '""');
}
