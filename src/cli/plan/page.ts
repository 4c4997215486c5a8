// Plans as one HTML page, which runs no script and loads nothing.
import type { Forecast, Frame, Refusal, RolloutPlan } from '../../plan/report.ts';
import { renderChart } from './chart.ts';
import { type Difference, differencesOf } from './config.ts';
import { assumptionsOf, figuresOf, rangeCaption, tally, verdictOn, warningsOn } from './findings.ts';
import { legendOf } from './legend.ts';
import { html, Markup } from './markup.ts';
import { PAGE_STYLE } from './page-style.ts';
import { type Cell, type Row, rangeTable, stepTable, type Table, withBarHeading } from './tables.ts';
import { describeProblem, fullName, origin, subtitle, whatIfHeading } from './wording.ts';

export interface Planned {
  plan: RolloutPlan;
  frames: Frame[];
}

export function renderPage(planned: Planned[]): string {
  const plans = planned.map(({ plan }) => plan);
  const sections = planned.map(
    ({ plan, frames }) => html`<section>
<h1>${fullName(plan)} <small>${origin(plan)}</small></h1>
${plan.outcome === 'invalid' ? renderRefusal(plan) : renderForecast(plan, frames)}
</section>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Serin plan: ${plans.length > 1 ? tally(plans) : plans.map(fullName)}</title>
<style>${new Markup(PAGE_STYLE)}</style>
</head>
<body>
${plans.length > 1 && html`<p><b>${tally(plans)}</b></p>`}${sections}
</body>
</html>`.text;
}

function renderRefusal({ problems }: Refusal): Markup {
  return html`<p><b class="bad">✗ Invalid.</b> It cannot be planned:</p>
<ul>${problems.map((problem) => html`<li>${describeProblem(problem)}</li>`)}</ul>`;
}

function renderForecast(plan: Forecast, frames: Frame[]): Markup {
  const { good, word, sentence, quote } = verdictOn(plan);
  const { range } = plan;
  const whatIf = whatIfHeading(plan);
  const figures = figuresOf(plan).map(
    ({ name, value, detail }) => html`<div><dt>${name}</dt><dd>${value} <small>${detail}</small></dd></div>`,
  );
  return html`<p class="dim">${subtitle(plan)}</p>${whatIf && html`<h2>${whatIf}</h2>`}
<p><b class="${good ? 'good' : 'bad'}">${good ? '✓' : '✗'} ${word}.</b> ${sentence}</p>
${quote && html`<p><code>${quote}</code></p>`}${warningsOn(plan).map((warning) => html`<p class="warn">${warning}</p>`)}
<dl class="figures">${figures}</dl>${differencesOf(plan).map(renderDifference)}
${renderChart(plan, frames)}
${renderTable(stepTable(plan))}
<dl class="legend">${legendOf(plan).map(([columns, meaning]) => html`<dt>${columns}</dt><dd>${meaning}</dd>`)}</dl>
${range && html`<p>${rangeCaption(range, plan)}</p>${renderTable(rangeTable(range, plan))}`}
${assumptionsOf(plan).map((note) => html`<p class="dim">${note}</p>`)}`;
}

function renderDifference({ title, lines }: Difference): Markup {
  const spans = lines.map(({ kind, text }) => html`<span class="${kind}">${text}</span>${'\n'}`);
  return html`
<p>${title}</p>${lines.length > 0 && html`<pre>${spans}</pre>`}`;
}

/** Each cell carries its heading, which a narrow screen shows above it in place of the row of headings. */
function renderTable({ headings, rows, hasPlacements }: Table): Markup {
  const titles = ['#', 'step', ...withBarHeading(headings)];
  const renderRow = ({ kind, number, label, cells }: Row): Markup => html`
<tr class="${kind}"><td>${number}</td><td colspan="${cells.length === 0 ? titles.length - 1 : 1}">${kind === 'detail' && '↳ '}${label}</td>${cells.map((cell, i) => renderCell(cell, headings[i]))}</tr>`;
  return html`<div class="table"><table${hasPlacements && html` class="placed"`}>
<tr class="headings">${titles.map((title) => html`<th>${title}</th>`)}</tr>${rows.map(renderRow)}
</table></div>`;
}

function renderCell({ text, off, share }: Cell, heading: string | undefined): Markup {
  const bar =
    share !== undefined &&
    html`<td class="bar"><svg aria-hidden="true"><rect width="${share}%" height="100%"/></svg></td>`;
  return html`<td data-heading="${heading}"${off && html` class="warn"`}>${text}</td>${bar}`;
}
