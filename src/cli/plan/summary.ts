// Plans for a terminal.
import type { Forecast, Refusal, RolloutPlan } from '../../plan/report.ts';
import { bar, CANARY, columns, type Paint, STABLE, type Style } from '../terminal/style.ts';
import { type Difference, differencesOf, type Line } from './config.ts';
import { assumptionsOf, figuresOf, rangeCaption, tally, verdictOn, warningsOn } from './findings.ts';
import { type Cell, type Row, rangeTable, stepTable, type Table, withBarHeading } from './tables.ts';
import { describeProblem, headingLines, title } from './wording.ts';

const BAR_WIDTH = 10;
const LINE_STYLES: Record<Line['kind'], Style> = { key: 'bold', added: 'green', removed: 'red', omission: 'dim' };

export function renderPlans(plans: RolloutPlan[], paint: Paint): string[] {
  const blocks = plans.map((plan) => [
    title(plan, paint),
    ...(plan.outcome === 'invalid' ? renderRefusal(plan, paint) : renderForecast(plan, paint)),
  ]);
  if (plans.length > 1) blocks.push([paint('bold', tally(plans))]);
  return blocks.flatMap((block, i) => (i === 0 ? block : ['', ...block]));
}

function renderRefusal({ problems }: Refusal, paint: Paint): string[] {
  return [
    `${paint('red', '✗ Invalid.')} It cannot be planned:`,
    ...problems.map((problem) => `  ${describeProblem(problem)}`),
  ];
}

function renderForecast(plan: Forecast, paint: Paint): string[] {
  const { good, word, sentence, quote } = verdictOn(plan);
  const figures = figuresOf(plan).map(({ name, value, detail }) => [
    name,
    `${paint('bold', value)}${detail && ` (${detail})`}`,
  ]);
  const { range } = plan;
  return [
    ...headingLines(plan),
    '',
    ...differencesOf(plan).flatMap((difference) => renderDifference(difference, paint)),
    ...renderTable(stepTable(plan), [CANARY, STABLE], paint),
    '',
    ...(range ? [rangeCaption(range, plan), '', ...renderTable(rangeTable(range, plan), [], paint), ''] : []),
    `${good ? paint('green', `✓ ${word}.`) : paint('red', `✗ ${word}.`)} ${sentence}`,
    ...(quote ? [`  ${quote}`] : []),
    ...warningsOn(plan).map((warning) => paint('yellow', `! ${warning}`)),
    '',
    ...columns(figures, 'll'),
    '',
    ...assumptionsOf(plan).map((note) => paint('dim', `  ${note}`)),
  ];
}

function renderDifference({ title, lines }: Difference, paint: Paint): string[] {
  const indented = lines.map(({ kind, text }) => `${kind === 'key' ? '  ' : '    '}${paint(LINE_STYLES[kind], text)}`);
  return [title, ...indented, ''];
}

/** `colours` are for the first headings. */
function renderTable({ headings, rows, hasPlacements }: Table, colours: Style[], paint: Paint): string[] {
  const dim = (text: string): string => paint('dim', text);
  const withBar = ({ text, off, share }: Cell): string[] => [
    off ? paint('yellow', text) : text,
    ...(share === undefined ? [] : [bar(share, BAR_WIDTH, paint)]),
  ];
  const cellsOf = ({ kind, number, label, cells }: Row): string[] => {
    if (kind === 'event') return [];
    return [dim(String(number ?? '')), kind === 'detail' ? `${dim('↳')} ${label}` : label, ...cells.flatMap(withBar)];
  };
  const titles = withBarHeading(headings).map((heading, i) => paint(colours[i] ?? 'dim', heading));
  const alignment = `rl${withBarHeading(headings)
    .map((heading, i) => (heading === 'traffic' || (hasPlacements && i === headings.length - 1) ? 'l' : 'r'))
    .join('')}`;
  const [top = '', ...lines] = columns([[dim('#'), dim('step'), ...titles], ...rows.map(cellsOf)], alignment);
  return [
    top,
    ...rows.map(({ kind, label }, i) => (kind === 'event' ? paint('yellow', `  ▸  ${label}`) : (lines[i] ?? ''))),
  ];
}
