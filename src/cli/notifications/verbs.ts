import { systemClock as clock } from '../../cluster/clock.ts';
import { absence, type Config } from '../../notifications/config.ts';
import { Courier, preview, type Undelivered, usesSecrets } from '../../notifications/courier.ts';
import { parseDestination } from '../../notifications/subscriptions.ts';
import { outcomeOf } from '../../notifications/triggers.ts';
import { columns } from '../terminal/style.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { printable } from '../terminal/text.ts';
import { yamlLines } from '../terminal/yaml.ts';
import type { Inputs } from './inputs.ts';

interface Invocation {
  terminal: Terminal;
  inputs: Inputs;
  flags: { output?: 'wide' | 'name' | 'json' | 'yaml'; recipient?: string[] };
}

const CONSOLE = 'console';
const LONGEST_PREVIEW = 100;

export async function getTemplates(invocation: Invocation, [name]: string[]): Promise<void> {
  const config = await readConfig(invocation);
  const templates = chosen(config, 'template', config.templates, name).map(
    ([key, { fields }]) => [key, fields] as const,
  );
  list(invocation, templates, ['NAME', 'PREVIEW'], (key, fields) => {
    const [line = ''] = String(fields.message || JSON.stringify(fields)).split('\n');
    return [[key, line.length > LONGEST_PREVIEW ? `${line.slice(0, LONGEST_PREVIEW - 1)}...` : line]];
  });
}

export async function getTriggers(invocation: Invocation, [name]: string[]): Promise<void> {
  const config = await readConfig(invocation);
  list(
    invocation,
    chosen(config, 'trigger', config.triggers, name),
    ['NAME', 'TEMPLATE', 'CONDITION'],
    (key, conditions) =>
      conditions.map(({ send, when = '' }, i) => [i === 0 ? key : '', send.join(', '), oneLine(when)]),
  );
}

export async function runTrigger(invocation: Invocation, [name = '', rollout = '']: string[]): Promise<void> {
  const config = await readConfig(invocation);
  const conditions = config.triggers.get(name);
  if (!conditions) throw absence(config, 'trigger', name);
  const variables = await invocation.inputs.variables(rollout);
  const rows = conditions.map((condition) => {
    const { isTrue, problem } = outcomeOf(condition, variables, clock.now());
    if (problem) warn(invocation, problem);
    return condition.when ? [oneLine(condition.when), String(isTrue)] : ['(none: sent at its event)', 'false'];
  });
  print(invocation, table([['CONDITION', 'RESULT'], ...rows]));
}

/** Tries each recipient once, and fails at the end if any did. */
export async function notify(invocation: Invocation, [name = '', rollout = '']: string[]): Promise<void> {
  const { inputs, flags, terminal } = invocation;
  const config = await readConfig(invocation);
  if (!config.templates.has(name)) throw absence(config, 'template', name);
  const variables = await inputs.variables(rollout);
  const courier = new Courier();
  const failures: string[] = [];
  for (const written of flags.recipient ?? [`${CONSOLE}:stdout`]) {
    const wish = { ...parseDestination(written), config, templates: [name], variables };
    const order = { ...wish, secrets: await inputs.secrets(wish.service !== CONSOLE && usesSecrets(wish)) };
    if (order.service === CONSOLE) print(invocation, yamlLines(preview(order, clock.now())));
    else {
      await courier.send(order, { clock, signal: new AbortController().signal }).then(
        () => terminal.stderr.write(`${printable(`sent ${name} to ${written}`)}\n`),
        (error: Undelivered) => failures.push(`${written}: ${error.quoting}`),
      );
    }
  }
  if (failures.length > 0) throw new Error(`not sent to ${failures.join('; nor to ')}`);
}

async function readConfig(invocation: Invocation): Promise<Config> {
  const config = await invocation.inputs.config();
  for (const problem of config.problems.values()) warn(invocation, problem);
  return config;
}

function chosen<T>(config: Config, kind: 'template' | 'trigger', all: Map<string, T>, name?: string): [string, T][] {
  if (name !== undefined && !all.has(name)) throw absence(config, kind, name);
  return [...all].filter(([key]) => name === undefined || key === name).sort(([a], [b]) => (a < b ? -1 : 1));
}

function list<T>(
  invocation: Invocation,
  entries: (readonly [string, T])[],
  headings: string[],
  rowsOf: (name: string, item: T) => string[][],
): void {
  const { output } = invocation.flags;
  if (output === 'json') print(invocation, JSON.stringify(Object.fromEntries(entries), null, 2).split('\n'));
  else if (output === 'yaml') print(invocation, yamlLines(Object.fromEntries(entries)));
  else if (output === 'name')
    print(
      invocation,
      entries.map(([name]) => name),
    );
  else print(invocation, table([headings, ...entries.flatMap(([name, item]) => rowsOf(name, item))]));
}

function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  return columns(cells, 'l'.repeat(rows[0]?.length ?? 0)).map((line) => line.slice(2));
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

function print({ terminal }: Invocation, lines: string[]): void {
  terminal.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

function warn({ terminal }: Invocation, text: string): void {
  terminal.stderr.write(`warning: ${printable(text)}\n`);
}
