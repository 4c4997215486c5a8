import { parseTime, timestampInSeconds } from '../../api/time.ts';
import { withOriginals } from '../../operate/config/read.ts';
import { readRollout } from '../../operate/read.ts';
import { shellLine } from '../../operate/shell-line.ts';
import { type RolloutView, rolloutView } from '../../operate/view/rollout.ts';
import type { Cause } from '../../operate/why/causes.ts';
import type { Advice, Explanation } from '../../operate/why/finding.ts';
import { why } from '../../operate/why/why.ts';
import type { ConnectionFlags } from '../flags/connection.ts';
import { printable } from '../terminal/text.ts';
import { fullName, type Look, marked, span, table, wrapped } from './look.ts';
import { withheld } from './overview.ts';
import type { Session } from './session.ts';

/** Without these a command that is copied from the answer could reach another cluster. A token is never printed. */
const CARRIED = ['kubeconfig', 'context', 'cluster', 'user', 'server'] as const;

type Spell = (...words: string[]) => string;

export async function explain(session: Session, argument: string): Promise<void> {
  const { cluster } = session;
  const objects = await withOriginals(cluster, await readRollout(cluster, await session.rollout(argument)));
  const view = rolloutView(objects);
  const explanation = why(objects, view);
  const { name, namespace, deployment, workload, phase, denied } = view;
  const data = { name, namespace, deployment, workload, phase, ...explanation, denied };
  session.print(data, (look) => renderWhy(view, explanation, look, session.flags));
}

export function renderWhy(view: RolloutView, explanation: Explanation, look: Look, flags: ConnectionFlags): string[] {
  const { summary, detail, notes = [], causes, advice } = explanation;
  const carried = CARRIED.flatMap((flag) => (flags[flag] ? [`--${flag}`, flags[flag]] : []));
  const spell: Spell = (...words) => printable(shellLine([...words, '-n', view.namespace, ...carried]));
  const paragraphs = [
    [`${fullName(view, look)}  ${marked(view.phase, look)}`],
    [...wrapped(summary, look), ...(detail ? wrapped(sentence(detail), look) : [])],
    notes.flatMap((note) => wrapped(note, look)),
    times(explanation, look),
    ...causes.map((cause) => causeLines(cause, spell, look)),
    adviceLines(advice, (each) => spell(...(each.command ?? ['serin', ...wordsOf(each, view.name)])), look),
  ];
  const lines = paragraphs.filter((each) => each.length > 0).flatMap((each, i) => (i > 0 ? ['', ...each] : each));
  return [...lines, ...withheld(view.denied, look)];
}

function times({ since, until, deadline }: Explanation, look: Look): string[] {
  const row = (name: string, time: string | undefined, words: string): string[][] => {
    const at = parseTime(time);
    return at === undefined ? [] : [[look.paint('dim', `  ${name}`), words, look.paint('dim', timestampInSeconds(at))]];
  };
  return table([
    ...row('Since', since, `${span(since, look)} ago`),
    ...row('Ends', until, `in ${span(until, look, 'until')}`),
    ...row('Deadline', deadline, `in ${span(deadline, look, 'until')}`),
  ]);
}

function causeLines({ text, detail, fix, kubectl }: Cause, spell: Spell, look: Look): string[] {
  const { paint } = look;
  return [
    ...wrapped(text, look, 2).map((line, i) => paint('red', `${i === 0 ? '✖' : ' '} ${line}`)),
    ...(detail ? wrapped(detail, look, 2) : []).map((line) => `  ${paint('dim', line)}`),
    ...wrapped(fix, look, 2).map((line) => `  ${line}`),
    `    ${paint('bold', spell('kubectl', ...kubectl))}`,
  ];
}

function adviceLines(advice: Advice[], commandFor: (advice: Advice) => string, look: Look): string[] {
  const isCommand = ({ action, command }: Advice): boolean => Boolean(action ?? command);
  const notes = advice.flatMap((each) => (isCommand(each) ? [] : wrapped(`${each.text}.`, look)));
  const rows = advice.filter(isCommand).map((each) => [`  ${each.text}`, look.paint('bold', commandFor(each))]);
  return [...notes, ...(rows.length > 0 ? ['What you can do:', ...table(rows)] : [])];
}

function wordsOf({ action, toRevision, full }: Advice, name: string): string[] {
  if (action === 'promoteFull') return ['promote', name, '--full'];
  if (action === 'retry') return ['retry', 'rollout', name];
  return [
    String(action),
    name,
    ...(toRevision ? ['--to-revision', String(toRevision)] : []),
    ...(full ? ['--full'] : []),
  ];
}

function sentence(text: string): string {
  return text.replace(/^waiting/, 'It is waiting').replace(/[^.]$/, '$&.');
}
