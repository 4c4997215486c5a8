// Plans for a pull request, in GitHub's Markdown. Users' text goes in code spans, where it can neither format, link nor mention.
import type { Forecast, Refusal, RolloutPlan } from '../../plan/report.ts';
import { differencesOf, type Line } from './config.ts';
import { assumptionsOf, figuresOf, rangeCaption, tally, verdictOn, warningsOn } from './findings.ts';
import { type Row, rangeTable, stepTable, type Table } from './tables.ts';
import { describeProblem, fullName, origin, subtitle, whatIfHeading } from './wording.ts';

export function renderMarkdown(plans: RolloutPlan[]): string[] {
  const blocks = plans.flatMap((plan) => [
    [`### Rollout ${code(fullName(plan))}`],
    ...(plan.outcome === 'invalid' ? renderRefusal(plan) : renderForecast(plan, origin(plan))),
  ]);
  if (plans.length > 1) blocks.unshift([`**${tally(plans)}**`]);
  return blocks.filter((block) => block.length > 0).flatMap((block, i) => (i === 0 ? block : ['', ...block]));
}

function renderRefusal({ problems }: Refusal): string[][] {
  return [['❌ **Invalid.** It cannot be planned:'], problems.map((problem) => `- ${code(describeProblem(problem))}`)];
}

function renderForecast(plan: Forecast, source: string): string[][] {
  const { good, word, sentence, quote } = verdictOn(plan);
  const { range } = plan;
  const whatIf = whatIfHeading(plan);
  return [
    [`${prose(subtitle(plan))} (${code(source)})`],
    whatIf ? [prose(whatIf)] : [],
    [`${good ? '✅' : '❌'} **${word}.** ${prose(sentence)}${quote ? ` ${code(quote)}` : ''}`],
    ...warningsOn(plan).map((warning) => [`⚠️ ${prose(warning)}`]),
    ...differencesOf(plan).flatMap(({ title, lines }) => [[prose(title)], fenced(lines)]),
    renderTable(stepTable(plan)),
    figuresOf(plan).map(({ name, value, detail }) => `- ${name}: **${value}**${detail && ` (${prose(detail)})`}`),
    ...(range ? [[prose(rangeCaption(range, plan))], renderTable(rangeTable(range, plan))] : []),
    [`> ${assumptionsOf(plan).map(prose).join(' ')}`],
  ];
}

/** No line can end the block, since each begins with a sign. GitHub colours a key's as it does the head of a hunk. */
function fenced(lines: Line[]): string[] {
  const texts = lines.map(({ kind, text }) => (kind === 'key' ? `@@ ${text} @@` : text));
  return texts.length > 0 ? ['```diff', ...texts, '```'] : [];
}

function renderTable({ headings, rows, hasPlacements }: Table): string[] {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const cellsOf = (row: Row): string[] => [
    String(row.number ?? ''),
    labelOf(row),
    ...headings.map((_, i) => {
      const { text = '', off = false, isPlacement } = row.cells[i] ?? {};
      if (isPlacement && text) return code(text);
      return off ? `**${prose(text)}**` : prose(text);
    }),
  ];
  const alignment = headings.map((_, i) => (hasPlacements && i === headings.length - 1 ? ':--' : '--:'));
  return [['#', 'step', ...headings], ['--:', ':--', ...alignment], ...rows.map(cellsOf)].map(line);
}

function labelOf({ kind, label }: Row): string {
  return { step: code(label), detail: `↳ ${code(label)}`, event: `⚡ _${label}_`, total: label }[kind];
}

/** A backtick would end the span, and a bar the table's cell, so they are spelt out as `printable` does. */
function code(text: string): string {
  return `\`${text.replaceAll('`', '\\u0060').replaceAll('|', '\\u007c')}\``;
}

/** Serin's own sentences, in which users' text is always a quoted name. */
function prose(text: string): string {
  return text.replaceAll(/"((?:[^"\\]|\\.)+)"|[\\`*_[\]<>|~&]/g, (found, name) => (name ? code(name) : `\\${found}`));
}
